"""CPU time to draw a frame of each 3D figure at 192 px:  python benchmarks/figures.py"""

import time
from statistics import mean
from typing import get_args

from deskling.art.solid import figure_names
from deskling.art.solid.actor import Solid
from deskling.core.looks import Look, Pose


def milliseconds(actor: Solid, pose: Pose) -> float:
    start = time.process_time()
    cells = actor.film(pose, 192).clip.cells
    return 1000 * (time.process_time() - start) / cells


if __name__ == "__main__":
    for name in figure_names():
        actor = Solid(Look(name))
        actor.still("idle", 192)
        times = {pose: milliseconds(actor, pose) for pose in get_args(Pose)}
        slowest = max(times, key=times.__getitem__)
        print(f"{name}: {mean(times.values()):.0f} ms a frame, and {times[slowest]:.0f} ms in {slowest}")
