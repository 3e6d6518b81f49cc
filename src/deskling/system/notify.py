"""A sound, a notification, and whether the user wants less motion. Each may take a moment."""

import html
import io
import math
import shutil
import struct
import subprocess
import sys
import wave
from contextlib import suppress
from functools import cache
from pathlib import Path

from deskling.far.disk import write_atomically
from deskling.system.sound import PLAYERS

RATE = 22_050
NOTES = ((784, 0.0), (1047, 0.14))  # hertz, and when each is struck
GET_CLIENT_AREA_ANIMATION = 0x1042


def chime(cache: Path) -> bool:
    """False if nothing could play it."""
    path = cache / "call.wav"
    with suppress(OSError):
        if not path.exists():
            write_atomically(path, _chime())
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(str(path), winsound.SND_FILENAME)
        return True
    return any(_run(player, str(path)) is not None for player in PLAYERS)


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
    return _run("notify-send", "--app-name=Deskling", "--", title, text) is not None


@cache
def prefers_reduced_motion() -> bool:
    if sys.platform == "win32":
        import ctypes

        animated = ctypes.c_int(1)
        ctypes.windll.user32.SystemParametersInfoW(GET_CLIENT_AREA_ANIMATION, 0, ctypes.byref(animated), 0)
        return not animated.value
    if sys.platform == "darwin":
        return _run("defaults", "read", "com.apple.universalaccess", "reduceMotion") == "1"
    return _run("gsettings", "get", "org.gnome.desktop.interface", "enable-animations") == "false"


def _run(program: str, *args: str) -> str | None:
    """What it printed, if it is there and went well."""
    if path := shutil.which(program):
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(
                [path, *args], stdin=subprocess.DEVNULL, capture_output=True, timeout=3, check=True
            )
            return done.stdout.decode(errors="replace").strip()
    return None
