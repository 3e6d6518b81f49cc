"""`deskling` with no command."""

import sys

import msgspec

from deskling import client, config, processes, sites
from deskling.agents import connections
from deskling.cli.connect import offer
from deskling.cli.status import status
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.surfaces.desktop.app import READY
from deskling.system import display


def start(home: Home) -> None:
    config.load(home.config)
    site = sites.here(home)
    offer(site)
    processes.ensure_hub(home)
    for notice in notices(home):
        print(notice, file=sys.stderr)
    if not connections.load(site).connections:
        print("No agent is connected yet. Run `deskling connect`, or `deskling demo` to look around.")
    if not display.has_display() and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        from deskling.surfaces.terminal.app import run

        run(home)
    elif not display.has_display():
        print("There is no display, so only the hub runs. `deskling stop` stops it.")
        status(home, as_json=False)
    elif processes.find(home, "desktop"):
        print("Deskling is already running. `deskling stop` stops it.")
    else:
        try:
            open_desktop(home)
        except DesklingError as error:
            raise DesklingError(f"{error}\nThe hub keeps running: `deskling status` works.") from error
        print(f"{READY} Right-click one for its menu; `deskling stop` stops them.")


def notices(home: Home) -> list[str]:
    topics = msgspec.json.decode(client.call(home, "/v1/hub"))["notices"]
    return [notice for some in topics.values() for notice in some]


def open_desktop(home: Home, environment: dict[str, str] | None = None) -> None:
    child = processes.Child(home, "desktop", environment)
    child.wait_until(
        lambda: READY in child.output() or child.process.poll() == processes.AlreadyRunning.exit_code
    )
