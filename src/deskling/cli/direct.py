"""The commands that can run with no parser."""

from collections.abc import Callable

from deskling.home import Home


def start() -> None:
    from deskling.cli.start import start

    start(Home.find())


def status(as_json: bool = False) -> None:
    from deskling.cli.status import status

    status(Home.find(), as_json)


def serve() -> None:
    """Run the hub alone, in the foreground."""
    from deskling.hub.serve import serve

    serve(Home.find())


def desktop() -> None:
    """Run the desktop pets in the foreground."""
    from deskling.surfaces.desktop.app import run

    run(Home.find())


COMMANDS: dict[tuple[str, ...], Callable[[], None]] = {
    (): start,
    ("status",): status,
    ("status", "--json"): lambda: status(as_json=True),
    ("serve",): serve,
    ("desktop",): desktop,
}
