"""One line for a status bar: the buddy, and who else needs you."""

from deskling.art.ascii.sprites import colour, face
from deskling.art.portrait import Ink, Line
from deskling.core.labels import HINT, RAINBOW
from deskling.core.text import one_line
from deskling.core.views import Scene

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


def for_tmux(line: Line) -> str:
    def styled(ink: Ink) -> str:
        text = ink.text.replace("#", "##")
        return f"#[fg={ink.colour}{',bold' if ink.bold else ''}]{text}#[default]" if ink.colour else text

    return "".join(map(styled, line))
