from typing import get_args

import pytest

from deskling.art.anatomy import Gait
from deskling.art.poses import beats
from deskling.core.looks import Pose

FRAMES_A_SECOND = {
    "idle": 2,
    "done": 3,
    "error": 3,
    "background": 3,
    "asleep": 3,
    "thinking": 8,
    "working": 8,
}


@pytest.mark.parametrize("pose", get_args(Pose))
def test_a_pose_moves_within_its_budget(pose: Pose) -> None:
    for gait in get_args(Gait):
        postures, durations = zip(*beats(pose, gait), strict=True)
        assert 1 < len(set(postures)) <= 16
        assert min(durations) >= 1000 / 12
        assert 1000 * len(durations) / sum(durations) <= FRAMES_A_SECOND.get(pose, 12)


def test_idle_blinks() -> None:
    assert "shut" in {posture.eyes for posture, _ in beats("idle", "walk")}


def test_error_never_smiles() -> None:
    assert all("sad" in posture.moods for posture, _ in beats("error", "walk"))
