"""The desktop with ten times the sessions: at their work, and under a flood of hooks."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from benchmarks.bench import Row, cpu_seconds, ms, timed
from benchmarks.load import flood, request
from benchmarks.onscreen import (
    PET,
    launch,
    monitor,
    private_mebibytes,
    settled,
    shares,
    until_changed,
    warm_home,
    work,
)
from benchmarks.traffic import bodies
from deskling import client
from deskling.core.events import Hidden
from deskling.core.settings import Settings
from tests.rig.screen import Screen

SECONDS = 8
HOOKS_EACH = 10  # a second


class Cost(NamedTuple):
    working: float  # the share of a core that hub and desktop take
    memory: float
    flooded: float  # the desktop's share
    growth: float  # of the desktop's memory, over the second half of the flood
    behind: float


def cost(screen: Screen, sessions: int) -> Cost:
    with warm_home() as home:
        launch(screen).wait()
        work(home, sessions)
        ours = settled(home, screen, min(sessions, Settings().max_pets))
        (working,), memory, desktop = shares(SECONDS, ours), private_mebibytes(ours), ours[1:]
        rate, token, traffic = sessions * HOOKS_EACH, home.hook_token.read_bytes(), bodies(sessions)

        def pour() -> float:
            requests = [request(body, token) for body in islice(traffic, rate * SECONDS)]
            return timed(partial(flood, home.run / "hub.sock", requests, rate))

        pour()
        halfway, before = private_mebibytes(desktop), cpu_seconds(desktop)
        took = pour()
        flooded, growth = (cpu_seconds(desktop) - before) / took, private_mebibytes(desktop) - halfway
        hide = partial(client.call, home, "/v1/commands", Hidden())
        behind = until_changed(lambda: bool(screen.windows(PET)), hide, 0.01)
    return Cost(working, memory, flooded, growth, behind)


def rows() -> Iterator[Row]:
    with monitor() as screen:
        ten, many = cost(screen, 10), cost(screen, 100)
    for figure, field, form in (
        ("100 working sessions: CPU of hub and desktop", "working", "{:.2%}"),
        ("Their private memory", "memory", "{:.0f} MiB"),
        ("The desktop's CPU at ten hooks a second from each", "flooded", "{:.0%}"),
    ):
        large, small = getattr(many, field), getattr(ten, field)
        yield Row(
            figure, form.format(large), f"ten sessions {form.format(small)}", "10x", large <= 10 * small
        )
    yield Row(
        "After that flood: the desktop's growth in its second half, and its wait to obey",
        f"{many.growth:+.1f} MiB, {ms(many.behind)}",
        f"ten sessions {ten.growth:+.1f} MiB, {ms(ten.behind)}",
    )
