"""A wall clock that a test can set for the Python processes that it starts, leaving the machine's alone."""

import time

# Linux moves the time of its boot with the clock, and so every process's start.
SHIM = """
import builtins, io, os, re, time
real_time, real_open = time.time, open
ahead = lambda: int(os.readlink({path!r}))

def opened(file, mode="r", *args, **more):
    if str(file) != "/proc/stat":
        return real_open(file, mode, *args, **more)
    with real_open(file) as stat:
        text = re.sub("(?<=btime )[0-9]+", lambda booted: str(int(booted[0]) + ahead()), stat.read())
    return io.BytesIO(text.encode()) if "b" in mode else io.StringIO(text)

time.time = lambda: real_time() + ahead()
builtins.open = io.open = opened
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
