"""What the skills have to tell. It follows from the sessions: no mode, energy or cooldown withholds it."""

import posixpath
from collections.abc import Iterator

from deskling.core.buddy.mood import Clock
from deskling.core.companion.work import located
from deskling.core.session import Call, Request, Session
from deskling.core.text import one_line
from deskling.core.views import Alert
from deskling.core.world import World

JUST_DISTURBED = 60.0


def health(s: Session) -> float:
    return min(s.context.left if s.context else 100, 100 if s.quota is None else s.quota)


def alerts(world: World, s: Session, clock: Clock) -> tuple[Alert, ...]:
    if s.gone or s.offline:
        return ()
    return (*dict.fromkeys(_collisions(world, s, clock)), *_sniffed(world, s), *_low(world, s))


def on_card(world: World, s: Session, request: Request, clock: Clock) -> tuple[str, ...]:
    """The collisions that allowing this request would cause."""
    calls = [call for call in s.calls if call.id == request.call]
    wanted = {
        located(s, path) for edits in (request.edits, *(call.edits for call in calls)) for path in edits
    }
    found = []
    for other in _neighbours(world, s):
        if shared := wanted & _editing(world, other, clock):
            found.append(_same_file(world, other, shared).text)
        if request.deed == "disturb" and _same_tree(s, other) and _at_work(world, other, clock):
            found.append(_disturbs(world, other).text)
    return tuple(dict.fromkeys(found))


def _neighbours(world: World, s: Session) -> Iterator[Session]:
    for other in world.sessions.values():
        alike = (other.origin.host, other.origin.public) == (s.origin.host, s.origin.public)
        if alike and other.key != s.key and not other.gone and world.shows(other):
            yield other


def _collisions(world: World, s: Session, clock: Clock) -> Iterator[Alert]:
    editing, disturbing = _editing(world, s, clock), _disturbing(s, clock)
    at_work = _at_work(world, s, clock)
    for other in _neighbours(world, s) if editing or disturbing or at_work else ():
        if editing and (shared := editing & _editing(world, other, clock)):
            yield _same_file(world, other, shared)
        if _same_tree(s, other):
            if disturbing and _at_work(world, other, clock):
                yield _disturbs(world, other)
            if at_work and _disturbing(other, clock):
                text = f"{_named(world, other)} resets, stashes or switches branch in this working tree."
                yield Alert("collision", "tree changing", text)


def _pending(s: Session) -> list[Call | Request]:
    return [*s.calls, *s.requests]


def _editing(world: World, s: Session, clock: Clock) -> set[str]:
    window = world.tuning.skills.collision_within
    lately = {path for path, at in s.work.touched.items() if clock.within(at, window)}
    return lately | {located(s, path) for thing in _pending(s) for path in thing.edits}


def _disturbing(s: Session, clock: Clock) -> bool:
    about_to = any(thing.deed == "disturb" for thing in _pending(s))
    return about_to or bool(s.work.disturbed and clock.within(s.work.disturbed, JUST_DISTURBED))


def _at_work(world: World, s: Session, clock: Clock) -> bool:
    return s.state in ("working", "needs_you") or s.delegated or bool(_editing(world, s, clock))


def _same_tree(s: Session, other: Session) -> bool:
    ours, theirs = (x.origin.project.tree or x.origin.project.folder for x in (s, other))
    return ours != "" and ours == theirs


def _named(world: World, s: Session) -> str:
    name = world.pets[s.pet].name or f"The {world.worn_by(world.pets[s.pet])}'s session"
    return f"{name} ({', '.join(filter(None, (s.origin.agent, s.origin.project.name)))})"


def _same_file(world: World, other: Session, paths: set[str]) -> Alert:
    name = one_line(posixpath.basename(min(paths)), 60)
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return Alert("collision", f"shared {name}", f"{_named(world, other)} is editing {name}{more} too.")


def _disturbs(world: World, other: Session) -> Alert:
    text = f"{_named(world, other)} is at work in the tree that this resets, stashes or switches."
    return Alert("collision", "shared tree", text)


def _sniffed(world: World, s: Session) -> Iterator[Alert]:
    times = max(s.work.failing.values(), default=0)
    if times >= world.tuning.skills.loop_after and s.state in ("working", "needs_you"):
        yield Alert("sniff", "in a loop?", f"One command has failed {times} times. It may need a hint.")
    if s.unsure:
        yield Alert("sniff", "gone quiet", "Nothing has been heard for a long time. Look at its terminal.")


def _low(world: World, s: Session) -> Iterator[Alert]:
    low = world.tuning.skills.low_health
    if s.context and s.context.left < low:
        left = f"{'About ' if s.context.estimated else ''}{s.context.left}% of its context is left."
        yield Alert(
            "heal", f"context {s.context.left}%", f"{left} Compact it, or start anew after this task."
        )
    if s.quota is not None and s.quota < low:
        advice = "Keep it for what matters, or use a smaller model."
        yield Alert("heal", f"quota {s.quota}%", f"{s.quota}% of your quota is left. {advice}")
