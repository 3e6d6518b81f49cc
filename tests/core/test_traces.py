import itertools
import json
from pathlib import Path

import pytest

from tests.rig.play import Play

FOLDER = Path(__file__).parents[1] / "recordings" / "claude"
LINES = (FOLDER / "states.txt").read_text().splitlines()[1:]
EXPECTED = dict(line.split(": ") for line in LINES)


@pytest.mark.parametrize("repeats", [1, 2], ids=["once", "hooks installed twice"])
@pytest.mark.parametrize("trace", sorted(path.stem for path in FOLDER.glob("traces/*.jsonl")))
def test_a_recorded_trace_replays_to_the_right_states(trace, repeats):
    play, clock, states = Play(), 0, []
    for line in (FOLDER / "traces" / f"{trace}.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        play.wait(max(0, row["t"] - clock))
        clock = row["t"]
        for _ in range(repeats):
            play.send(row["payload"])
        view = play.scene.sessions.get(f"claude:{row['payload']['session_id']}")
        states.append(view.state if view else "gone")
    assert " ".join(state for state, _ in itertools.groupby(states)) == EXPECTED[trace]
    assert not any(answered for _, answered in play.released)
