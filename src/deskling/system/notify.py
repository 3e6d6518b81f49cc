"""Calling the user, with a sound or a notification. Each may take a moment."""

import html
import io
import math
import struct
import wave

from deskling.errors import DesklingError
from deskling.system.programs import output
from deskling.system.sound import Playback

RATE = 22_050
NOTES = ((784, 0.0), (1047, 0.14))  # hertz, and when each is struck


def chime() -> bool:
    """False if nothing could play it."""
    try:
        Playback().play(_chime())
    except (DesklingError, OSError):
        return False
    return True


def _chime() -> bytes:
    def level(at: float) -> float:
        ages = ((pitch, at - struck) for pitch, struck in NOTES if at >= struck)
        return sum(
            math.sin(math.tau * pitch * age) * math.exp(-9 * age) * min(1, age * 200) for pitch, age in ages
        )

    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(
            b"".join(struct.pack("<h", round(8000 * level(n / RATE))) for n in range(RATE * 3 // 4))
        )
    return file.getvalue()


def notify(title: str, body: str) -> bool:
    """False where there is no `notify-send`. It takes its body as markup, with backslash escapes."""
    text = html.escape(body, quote=False).replace("\\", "\\\\")
    return output("notify-send", "--app-name=Deskling", "--", title, text) is not None
