"""One line for a status bar: the buddy, and who else needs you."""

from deskling.art.ascii.sprites import colour, face
from deskling.art.portrait import Ink, Line, ansi, plain
from deskling.core.buddy.record import Buddy
from deskling.core.labels import HINT, RAINBOW
from deskling.core.looks import Look
from deskling.core.text import one_line
from deskling.core.views import Scene
from deskling.core.world import UNHATCHED_LOOK

STYLES = ("ansi", "plain", "tmux")
MOST_NAMED = 3
COLOURS = {"needs_you": "#e09600", "error": "#e5484d"}
DONE = "#2fa866"


def status_line(scene: Scene, own: str = "", hint: bool = False) -> Line:
    """`own` is the key of the session that shows the line, which needs no telling about itself."""
    outline = scene.outline
    line = [Ink(face(outline.buddy, outline.pose, 0), colour(outline.buddy))]
    if outline.hatched:
        line.append(Ink(f" {outline.hatched.name}"))
    waiting = [scene.sessions[key] for key in outline.queue if key != own]
    for s in waiting[:MOST_NAMED]:
        words = "needs you" if s.state == "needs_you" else "failed" if s.state == "error" else "is done"
        line += [Ink(" · "), Ink(f"{one_line(s.label, 24)} {words}", COLOURS.get(s.state, DONE), bold=True)]
    if waiting[MOST_NAMED:]:
        line.append(Ink(f" · {len(waiting) - MOST_NAMED} more"))
    if waiting:
        return line
    if hint and outline.hint:
        return [*line, Ink(" "), *(Ink(c, RAINBOW[i // 3 % len(RAINBOW)]) for i, c in enumerate(HINT))]
    if outline.remark:
        return [*line, Ink(f": {outline.remark}")]
    working = sum(s.state == "working" for key, s in scene.sessions.items() if key != own)
    return [*line, Ink(f" · {working} {'more ' if own else ''}working")] if working else line


def asleep(buddy: Buddy | None) -> Line:
    look = buddy.traits.look if buddy else Look(UNHATCHED_LOOK)
    name = f" {buddy.name} ·" if buddy else ""
    return [Ink(face(look, "asleep", 0), colour(look)), Ink(f"{name} Deskling is not running")]


def styled(line: Line, style: str) -> str:
    if style == "tmux":
        return "".join(map(_for_tmux, line)) + "\n"
    return (ansi if style == "ansi" else plain)([line]) + "\n"


def _for_tmux(ink: Ink) -> str:
    # Colours that suit a terminal's background can't be read on tmux's green bar, so only news has any.
    text = ink.text.replace("#", "##")
    return f"#[fg=#000000,bg={ink.colour},bold] {text} #[default]" if ink.bold else text
