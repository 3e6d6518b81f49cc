"""The command line that an agent runs for each hook."""

import shlex
from collections.abc import Iterable
from importlib.resources import files

from deskling import bundle
from deskling.sites import Site


def relay_words(site: Site, route: str, variables: Iterable[str] = ()) -> list[str]:
    home = site.home
    return [site.python.as_posix(), "-I", "-S", home.relay.as_posix(), home.run.as_posix(), route, *variables]


def relay_call(site: Site, route: str, variables: Iterable[str] = ()) -> str:
    return (
        f"{{ {shlex.join(relay_words(site, route, variables))} || command -p cat >/dev/null; }} 2>/dev/null"
    )


def hook_line(site: Site, route: str, variables: Iterable[str]) -> str:
    """For a POSIX shell. `route` is the agent's name, with `?event=NAME` if its payloads name none.

    The guard is in the line itself because it must hold when the relay has been deleted. Exit code 2,
    which Python gives for a missing script, would block the user's prompts, and input left unread shows
    as a hook error. It is all one group because an agent may append the payload as a here-document, which
    goes to the last command only.
    """
    return f"{{ {relay_call(site, route, variables)}; exit 0; }}"


def is_ours(line: object) -> bool:
    """Whatever Python and folder it was installed with."""
    return isinstance(line, str) and all(part in line for part in (" -I -S ", "/relay.py", "command -p cat"))


def status_command(site: Site, style: str, agent: str = "") -> str:
    call = relay_call(site, f"line?{f'agent={agent}&' if agent else ''}style={style}")
    resting = f"command -p cat {shlex.quote(site.home.resting_line(style).as_posix())} 2>/dev/null"
    return f'{{ line=$({call}); [ -n "$line" ] || line=$({resting}); printf \'%s\\n\' "$line"; }}'


def install_relay(site: Site) -> None:
    if site.python == bundle.hook_python(site.home):
        bundle.unpack_hook_python(site.home)
    source = files("deskling").joinpath("relay.py").read_bytes()
    if site.disk.read(site.home.relay) != source:
        site.disk.write(site.home.relay, source)
