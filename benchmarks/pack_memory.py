"""The memory of ten different packs on screen, beside that of ten species. Needs Xvfb.

Run as `pytest -s benchmarks/pack_memory.py`.
"""

import time

from deskling import processes
from deskling.art.clips import species_names
from tests.packs import made
from tests.rig import desktop
from tests.rig.hub import Hub, deskling, payload
from tests.rig.screen import Screen


def mebibytes(hub, screen, looks):
    for session in hub.sessions():
        hub.command("LookChosen", pet=session["pet"], look=looks[int(session["id"])])
    for _ in ("to fill the cache", "to measure"):
        if running := processes.find(hub.home, "desktop"):
            running.terminate()
            desktop.pets(screen, 0)
        deskling(env=desktop.on(screen))
        desktop.pets(screen, 10)
        time.sleep(5)
        ours = [processes.find(hub.home, name) for name in ("hub", "desktop")]
        while ours[1].children():
            time.sleep(1)
    return sum(process.memory_full_info().pss for process in ours) / 2**20


def test_ten_packs(user_home):
    packs = [
        made.codex(user_home / ".codex/pets" / f"p{n}", version=2, cell=(192, 208)).name for n in range(10)
    ]
    with Hub() as hub, Screen(1600, 900, composited=True) as screen:
        hub.http("GET", "/v1/looks")
        for number in range(10):
            hub.hook(payload("SessionStart", str(number), cwd=f"/code/{number}"))
        try:
            own, imported = mebibytes(hub, screen, species_names()), mebibytes(hub, screen, packs)
        finally:
            deskling("stop")
    print(f"\nten species {own:.1f} MiB, ten packs {imported:.1f} MiB")
