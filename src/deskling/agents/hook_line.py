"""The command line that an agent runs for each hook."""

import shlex
import sys
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from deskling.home import Home, write_atomically


def python() -> Path:
    """The interpreter behind our virtual environment, which an upgrade may move or delete."""
    return Path(getattr(sys, "_base_executable", sys.executable))


def hook_line(home: Home, route: str, variables: Iterable[str]) -> str:
    """For a POSIX shell, which on Windows is Git Bash.

    The guard is in the line itself because it must hold when the relay has been deleted. Exit code 2,
    which Python gives for a missing script, would block the user's prompts, and input left unread shows
    as a hook error.
    """
    return f"{relay_call(home, route, variables)}; exit 0"


def relay_call(home: Home, route: str, variables: Iterable[str] = ()) -> str:
    words = [python().as_posix(), "-I", "-S", home.relay.as_posix(), home.run.as_posix(), route, *variables]
    return f"{{ {shlex.join(words)} || command -p cat >/dev/null; }} 2>/dev/null"


def status_command(home: Home, style: str, agent: str = "") -> str:
    call = relay_call(home, f"line?{f'agent={agent}&' if agent else ''}style={style}")
    resting = f"command -p cat {shlex.quote(home.resting_line(style).as_posix())} 2>/dev/null"
    return f'{{ line=$({call}); [ -n "$line" ] || line=$({resting}); printf \'%s\\n\' "$line"; }}'


def install_relay(home: Home) -> None:
    source = files("deskling").joinpath("relay.py").read_bytes()
    home.prepare()
    if not home.relay.exists() or home.relay.read_bytes() != source:
        write_atomically(home.relay, source)
