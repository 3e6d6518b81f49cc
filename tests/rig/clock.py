"""A wall clock that a test can set for the Python processes that it starts, leaving the machine's alone."""

import time

SHIM = """
import os, time
real = time.time
time.time = lambda: real() + float(os.readlink({path!r}))
"""


class SettableClock:
    def __init__(self, folder):
        self._link, self._ahead = folder / "ahead", 0
        self.jump(0)
        (folder / "sitecustomize.py").write_text(SHIM.format(path=str(self._link)))
        self.env = {"PYTHONPATH": str(folder)}

    def jump(self, seconds):
        self._ahead += seconds
        new = self._link.with_name("new")
        new.symlink_to(str(self._ahead))
        new.replace(self._link)

    def now(self):
        return time.time() + self._ahead
