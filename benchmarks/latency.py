"""How soon the hub is right after something happens to the real client:  pytest -s benchmarks/latency.py"""

import os
import signal
import time

import pytest

from tests.rig.box import boxed
from tests.rig.claude import NEWEST, OLDEST, Claude
from tests.rig.hub import Hub
from tests.rig.model import shell
from tests.rig.needs import until

ROUNDS = 5


def seconds(act, done):
    began = time.monotonic()
    act()
    until(done)
    return time.monotonic() - began


@pytest.mark.parametrize("version", [NEWEST, OLDEST])
@boxed
def test_latency(version, capsys):
    claude = Claude(version)
    claude.connect()
    claude.script["slow job"] = [[shell("touch begun; python3 -c 'import time; time.sleep(60)'")]]
    with Hub() as hub:

        def state_is(wanted):
            return lambda: list(hub.states().values()) == wanted

        def one_round(pane):
            pane.say("slow job")
            pane.see("Do you want")
            time.sleep(1)
            yes = seconds(lambda: pane.press("Enter"), state_is(["working"]))
            time.sleep(2)
            escape = seconds(lambda: pane.press("Escape"), state_is(["idle"]))
            return yes, escape, seconds(lambda: os.kill(pane.pid, signal.SIGKILL), state_is([]))

        worst = map(max, zip(*(one_round(claude.start()) for _ in range(ROUNDS)), strict=True))
    with capsys.disabled():
        print(version, "slowest: Yes {:.2f} s, Esc {:.2f} s, kill -9 {:.2f} s".format(*worst))
