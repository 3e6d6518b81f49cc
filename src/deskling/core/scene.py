"""The world as surfaces should show it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from deskling.core import attention, labels
from deskling.core.cards import Card
from deskling.core.looks import Badge, Look, Pose
from deskling.core.session import Request, Session
from deskling.core.text import count
from deskling.core.views import Outline, PetView, RequestView, Scene, SessionView
from deskling.core.world import BUDDY, HEADLESS, Pet, World

NO_CARD = Card("absent", "The terminal has the details.")


def scene(world: World, cards: Mapping[str, Card], notices: tuple[str, ...] = ()) -> Scene:
    shown = [s for s in world.sessions.values() if world.shows(s)]
    names = labels.labels(world, shown)
    sessions = {s.key: _session(world, s, names[s.key]) for s in shown}
    requests = {
        r.id: _request(s, r, names[s.key], cards.get(r.id, NO_CARD)) for s in shown for r in s.requests
    }
    heeded = sorted((s for s in shown if not world.hushed(s)), key=attention.rank)
    pets, listed = _pets(world, shown, heeded, sessions)
    outline = Outline(
        queue=tuple(s.key for s in attention.queue(world, shown)),
        listed=listed,
        closed=tuple(pet.id for pet in world.pets.values() if pet.closed),
        summary=labels.summary(shown),
        badge=badge(heeded[0]) if heeded else None,
        buddy=look(world, world.pets[BUDDY]),
        pose=_for_all(world, heeded).pose,
        looks=world.looks,
        settings=world.settings,
        notices=notices,
    )
    return Scene(sessions, requests, pets, outline)


def _session(world: World, s: Session, label: str) -> SessionView:
    call = labels.current_call(s) if s.state == "working" else None
    detail = s.error if s.state == "error" else call.summary if call else ""
    private = world.settings.privacy
    return SessionView(
        id=s.origin.id,
        agent=s.origin.agent,
        state=s.state,
        label=label,
        key=s.key,
        pet=s.pet,
        status=labels.status(s),
        badge=badge(s),
        activity=labels.activity(s),
        detail="" if private else detail,
        prompt="" if private else s.prompt,
        since=s.since,
        why=s.why,
        unread=s.has_result,
        unsure=s.unsure,
        hushed=world.hushed(s),
        reaction=s.reaction.name if s.reaction and not s.requests else None,
        tasks=labels.running_tasks(s),
        headless=s.origin.headless,
        ended=s.gone,
        project=s.origin.project,
        terminal=s.origin.terminal,
        tokens=s.tokens,
        context=s.context,
    )


def _request(s: Session, request: Request, label: str, card: Card) -> RequestView:
    return RequestView(
        id=request.id,
        session=s.origin.id,
        kind=request.kind,
        tool=request.tool,
        warnings=(),
        agent=s.origin.agent,
        key=s.key,
        label=label,
        subagent=bool(request.subagent),
        opened=request.opened,
        answerable=request.held,
        hold_until=request.hold_until,
        card=card,
    )


def _pets(
    world: World, shown: Sequence[Session], heeded: Sequence[Session], views: Mapping[str, SessionView]
) -> tuple[dict[str, PetView], tuple[str, ...]]:
    """The pets on screen, and the keys of the sessions that are left for the list."""
    buddy = world.pets[BUDDY]
    if world.settings.single_pet:
        return {BUDDY: _for_all(world, heeded)}, tuple(s.key for s in shown if not world.pets[s.pet].closed)
    charges: defaultdict[str, list[Session]] = defaultdict(list)
    for s in shown:
        charges[s.pet].append(s)
    pets: dict[str, PetView] = {}
    listed: list[str] = []
    for pet in world.pets.values():
        sessions = sorted(charges[pet.id], key=attention.rank)
        if pet.closed or not (sessions or pet.vacancy):
            continue
        if len(pets) >= world.settings.max_pets:
            listed += (s.key for s in sessions)
        elif sessions:
            pets[pet.id] = _pet(world, pet, sessions, views[sessions[0].key])
        else:
            pets[pet.id] = PetView(pet.id, look(world, pet), "idle", None, pet.name or "…", "", "idle", ())
    # With no tray, a pet is the only way to the menu, so the last one stays.
    free = not (charges[BUDDY] or buddy.closed or buddy.vacancy)
    if not pets or (free and len(pets) < world.settings.max_pets):
        pets = {BUDDY: _for_all(world, heeded), **pets}
    return pets, tuple(listed)


def _pet(world: World, pet: Pet, sessions: Sequence[Session], view: SessionView) -> PetView:
    lead = sessions[0]
    snoozed = pet.snoozed_until is not None
    subtitle = view.prompt
    if pet.id == HEADLESS:
        subtitle = count(len(sessions), "headless run") if len(sessions) > 1 else subtitle or "headless run"
    return PetView(
        id=pet.id,
        look=look(world, pet),
        pose="asleep" if snoozed else pose(world, lead),
        badge=badge(lead),
        title=pet.name or view.label,
        subtitle=subtitle,
        status=view.status,
        sessions=tuple(s.key for s in sessions),
        waiting=attention.waits(lead) and not snoozed,
    )


def _for_all(world: World, heeded: Sequence[Session]) -> PetView:
    buddy = world.pets[BUDDY]
    summary = labels.summary(heeded)
    return PetView(
        id=BUDDY,
        look=look(world, buddy),
        pose=pose(world, heeded[0]) if heeded else "idle",
        badge=badge(heeded[0]) if heeded else None,
        title="Deskling",
        subtitle=summary,
        status=summary,
        sessions=tuple(s.key for s in heeded),
        waiting=bool(heeded) and attention.waits(heeded[0]),
        for_all=True,
    )


def look(world: World, pet: Pet) -> Look:
    return Look(pet.look)


def pose(world: World, s: Session) -> Pose:
    if s.reaction and s.reaction.acted and not s.requests and world.settings.preset != "still":
        return s.reaction.name
    match s.state:
        case "working":
            return "compacting" if s.compacting else "working" if labels.current_call(s) else "thinking"
        case "done":
            return "done" if s.has_result else "idle"
    return s.state


def badge(s: Session) -> Badge | None:
    if s.state == "idle":
        return None
    return "unsure" if s.unsure else s.state
