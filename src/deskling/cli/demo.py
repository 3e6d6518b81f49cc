"""`deskling demo`: made-up sessions through a real hub that lives in a temporary folder."""

import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from deskling import agents, client, config, processes
from deskling.agents.claude import demo as script
from deskling.cli.start import open_desktop
from deskling.cli.status import status
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.system import display


def demo() -> None:
    with tempfile.TemporaryDirectory(prefix="deskling-demo-", ignore_cleanup_errors=True) as folder:
        home = Home.at(Path(folder))
        environment = {"DESKLING_HOME": folder, "DESKLING_PORT": "0", "BLUE_PUPPET_PORT": ""}
        config.change(home.config, "hatch_hint", False)
        try:
            processes.ensure_hub(home, environment)
            _play(home, on_desktop=_open(home, environment))
        except (KeyboardInterrupt, client.HubDown):
            print()
        finally:
            processes.stop(home)
    print("That was the demo, and nothing was kept. `deskling` starts the real thing.")


def _open(home: Home, environment: dict[str, str]) -> bool:
    try:
        if display.has_display():
            open_desktop(home, environment)
    except DesklingError as error:
        print(error)
    return processes.find(home, "desktop") is not None


def _play(home: Home, on_desktop: bool) -> None:
    route = f"/v1/hooks/{agents.FIRST}"
    for beat in script.BEATS:
        print(f"\n{beat.caption}" if not on_desktop else beat.caption, flush=True)
        for payload in beat.payloads:
            client.call(home, route, payload)
        answered = threading.Event()
        if beat.request:
            threading.Thread(target=_ask, args=(home, route, beat.request, answered), daemon=True).start()
        if not on_desktop:
            time.sleep(0.2)
            status(home, as_json=False)
        answered.wait(beat.seconds if on_desktop else min(beat.seconds, 2))


def _ask(home: Home, route: str, payload: dict[str, object], answered: threading.Event) -> None:
    with suppress(DesklingError):
        if reply := client.call(home, route, payload, timeout=60):
            print(f"  The agent would now get: {msgspec.json.format(reply, indent=0).decode()}", flush=True)
            answered.set()
