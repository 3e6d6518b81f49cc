"""Seeded properties of following."""

from itertools import combinations, pairwise
from math import dist

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from deskling.companion import Around, Box, Senses, Slot, Tuning, Walker, advance, choose
from deskling.core.companion.brain import ALLOWS

SIZE, SCREENS = (156, 166), (Box(0, 0, 1600, 900), Box(1600, 0, 1280, 720))
HOME, FOLLOW = (1500, 800), Tuning().follow
AROUND = Around(pointer=(600, 400), size=SIZE, home=HOME, screens=SCREENS, slot=Slot())
POINTS = st.tuples(st.integers(0, 2879), st.integers(0, 719))
SLOTS = st.builds(Slot, st.sampled_from(["side", "below"]), st.integers(0, 3))
BOXES = st.builds(Box, st.integers(0, 2500), st.integers(0, 700), st.integers(50, 440), st.integers(50, 400))


def window(walker):
    return Box(round(walker.at[0] - SIZE[0] / 2), round(walker.at[1] - SIZE[1] / 2), *SIZE)


def glide(start, end, seconds):
    """Where the pointer is at each moment."""
    return lambda t: tuple(a + (b - a) * min(1, t / seconds) for a, b in zip(start, end, strict=True))


def run(walker, around, seconds, rate=60, pointer=None):
    steps = [walker]
    for frame in range(1, round(seconds * rate) + 1):
        now = replace(around, pointer=pointer(frame / rate)) if pointer else around
        steps.append(advance(steps[-1], now, 1 / rate, FOLLOW))
    return steps


@given(
    st.lists(st.tuples(POINTS, st.none() | SLOTS), min_size=1, max_size=4),
    st.lists(BOXES, max_size=4),
    st.booleans(),
)
def test_it_never_moves_under_the_pointer_or_off_a_screen(legs, obstacles, reduced):
    walker, last = Walker(HOME), (300, 300)
    for point, slot in legs:
        for frame in range(40):
            x, y = pointer = glide(last, point, 15)(frame)
            around = replace(
                AROUND, pointer=pointer, slot=slot, obstacles=tuple(obstacles), reduced_motion=reduced
            )
            before, walker = walker, advance(walker, around, 1 / 20, FOLLOW)
            box = window(walker)
            assert any(box.within(screen) == box for screen in SCREENS)
            assert walker.at == before.at or not (box.x <= x < box.right and box.y <= y < box.bottom)
        last = point


@given(
    st.tuples(st.integers(400, 1000), st.integers(250, 500)),
    st.integers(-300, 0),
    st.integers(-100, 100),
    SLOTS,
)
def test_the_path_is_the_same_at_15_and_60_frames_a_second(start, across, down, slot):
    pointer = glide(start, (start[0] + across, start[1] + down), 1)
    around = replace(AROUND, slot=replace(slot, place=0))
    slow, fast = (run(Walker(HOME), around, 4, rate, pointer) for rate in (15, 60))
    assert max(dist(a.at, b.at) for a, b in zip(slow, fast[::4], strict=True)) < 25
    assert dist(slow[-1].at, fast[-1].at) < 1


@pytest.mark.parametrize(("slot", "at"), [(Slot(), (706, 400)), (Slot("below"), (600, 511))])
def test_it_comes_to_its_slot_and_then_ignores_a_trembling_hand(slot, at):
    arrived = run(Walker(HOME), replace(AROUND, slot=slot), 4)[-1]
    assert arrived.at == pytest.approx(at) and not arrived.moving
    tremor = run(
        arrived, replace(AROUND, slot=slot), 2, pointer=lambda t: (600 + t * 600 % 7, 400 - t * 600 % 5)
    )
    assert {step.at for step in tremor} == {arrived.at}
    assert run(arrived, replace(AROUND, slot=None), 4)[-1].at == HOME


def test_it_trails_the_pointers_heading_and_changes_sides_smoothly():
    arrived = run(Walker(HOME), AROUND, 4)[-1]
    steps = run(
        arrived,
        AROUND,
        5,
        pointer=lambda t: glide((600, 400), (1300, 100), 1.5)(t) if t > 0.3 else (600, 400 - t * 900),
    )
    assert steps[-1].at[0] < 1300 and max(dist(a.at, b.at) for a, b in pairwise(steps)) <= 15.01


def test_it_holds_still_when_the_pointer_comes_for_it():
    coming = run(Walker(HOME), AROUND, 0.8)[-1]
    assert coming.moving
    steps = run(coming, AROUND, 2, pointer=glide((600, 400), coming.at, 0.4))
    assert {step.at for step in steps} == {coming.at}


def test_it_goes_around_a_card():
    card = Box(900, 400, 300, 400)
    steps = run(Walker(HOME), replace(AROUND, obstacles=(card,)), 4)
    assert not any(window(step).overlap(card) or step.teleported for step in steps)
    assert steps[-1].at == pytest.approx((706, 400))


@pytest.mark.parametrize(
    "change",
    [
        {"pointer": (10, 10)},
        {"pointer": (2000, 300)},
        {"obstacles": (Box(1000, 0, 100, 900),)},
        {"reduced_motion": True},
    ],
    ids=["too far", "another monitor", "stuck", "reduced motion"],
)
def test_it_teleports_once_when_it_cannot_walk(change):
    around = replace(AROUND, **change)
    steps = run(Walker(HOME), around, 3)
    assert sum(step.teleported for step in steps) == 1 and dist(steps[-1].at, around.pointer) < 180


def test_it_stays_while_a_button_is_down_or_the_pointer_is_near():
    for around in (replace(AROUND, frozen=True), replace(AROUND, pointer=(1330, 800))):
        assert run(Walker(HOME), around, 2)[-1].at == HOME


@given(
    st.builds(
        Senses,
        **dict.fromkeys(("scripted", "fetching", "skill_ready", "called"), st.booleans()),
        health=st.sampled_from([34, 35]),
        distance=st.sampled_from([180, 181]),
        loot=st.sampled_from([0, 9000]),
    ),
    st.sampled_from(list(ALLOWS)),
)
def test_the_one_intent_is_the_highest_that_the_mode_allows(senses, mode):
    wanted = {
        "scripted": senses.scripted,
        "assist": mode in ("follow", "assist")
        and (senses.fetching or (senses.health == 34 and senses.skill_ready)),
        "follow": mode == "follow" and senses.called and senses.distance == 181,
        "pickup": mode in ("follow", "collect") and senses.loot == 0,
        "idle": True,
    }
    assert choose(senses, mode, Tuning()).intent == next(intent for intent, holds in wanted.items() if holds)


@given(st.lists(st.tuples(st.integers(0, 1599), st.integers(0, 899)), min_size=1, max_size=3))
def test_at_rest_each_in_a_line_stands_by_the_one_before_and_on_none(stops):
    line = [Walker((HOME[0] - 160 * place, HOME[1])) for place in range(4)]
    for pointer in stops:
        for _ in range(100):
            ahead = []
            for place, walker in enumerate(line):
                around = replace(AROUND, pointer=pointer, slot=Slot(place=place), ahead=tuple(ahead))
                line[place] = walker = advance(walker, around, 1 / 15, FOLLOW)
                ahead.append(walker.goal if walker.path else walker.at)
        if not any(walker.holding or walker.goal is None for walker in line):
            assert all(dist(a.at, b.at) < 210 for a, b in pairwise(line))
            assert not any(window(a).overlap(window(b)) > 400 for a, b in combinations(line, 2))
