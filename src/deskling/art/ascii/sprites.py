"""A look in a pose at a step, as lines of text."""

from collections.abc import Iterable, Sequence

from deskling.art.ascii.figures import COLUMNS, EYE, ROWS, figure
from deskling.art.ascii.poses import BEATS, Beat, Prop
from deskling.core.looks import Hat, Look, Pose

WIDTH = 18
HEIGHT = ROWS + 1
STEP_MS = 500
FACE_WIDTH = 9

HATS: dict[Hat, str] = {
    "none": "",
    "crown": "\\VWV/",
    "tophat": "_|#|_",
    "wizard": "_/*\\_",
    "halo": "(===)",
    "propeller": ">-T-<",
    "beanie": "/=o=\\",
    "tinyduck": "<o\\_/",
}

_MARGIN = 3
_MIRROR = str.maketrans("/\\()<>[]{}`'", "\\/)(><][}{'`")


def sprite(look: Look, pose: Pose, step: int) -> tuple[str, ...]:
    """HEIGHT lines of WIDTH cells. Every pose loops, and a step lasts STEP_MS."""
    return draw(look, _beat(pose, step))


def face(look: Look, pose: Pose, step: int) -> str:
    """One line of at most FACE_WIDTH cells, and of the same width in every pose."""
    beat = _beat(pose, step)
    return _with_eyes(figure(look.name).one_line(beat.mouth), look, beat)


def colour(look: Look) -> str:
    drawn = figure(look.name)
    return drawn.shiny if look.shiny else drawn.colour


def draw(look: Look, beat: Beat) -> tuple[str, ...]:
    drawn = figure(look.name)
    body, head = drawn.body(beat.frame, beat.mouth), drawn.hat_column
    if beat.turned:
        body, head = [line[::-1].translate(_MIRROR) for line in body], COLUMNS - 1 - head
    hat = HATS[look.hat]
    rows = [" " * (head - len(hat) // 2) + hat, *(_with_eyes(line, look, beat) for line in body)]
    return with_props([(" " * (_MARGIN + beat.shift) + row).ljust(WIDTH) for row in rows], beat.props)


def with_props(lines: Sequence[str], props: Iterable[Prop]) -> tuple[str, ...]:
    """Props go behind the picture: they fill only blank cells."""
    cells = [list(line) for line in lines]
    for prop in props:
        for row, line in enumerate(prop.lines, prop.row):
            for column, mark in enumerate(line, prop.column):
                if cells[row][column] == " ":
                    cells[row][column] = mark
    return tuple("".join(row) for row in cells)


def _beat(pose: Pose, step: int) -> Beat:
    beats = BEATS[pose]
    return beats[step % len(beats)]


def _with_eyes(line: str, look: Look, beat: Beat) -> str:
    for eye in beat.eyes.replace(EYE, look.eye):
        line = line.replace(EYE, eye, 1)
    return line
