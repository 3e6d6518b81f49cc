"""Starting, finding and stopping Deskling's own processes: one hub and one desktop for each user."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import psutil
from filelock import FileLock, Timeout

from deskling import client
from deskling.errors import DesklingError
from deskling.far.disk import write_atomically
from deskling.home import Home

Name = Literal["hub", "desktop", "devices"]
COMMANDS: dict[Name, str] = {"hub": "serve", "desktop": "desktop", "devices": "device serve"}
LARGEST_LOG = 1024 * 1024


class AlreadyRunning(DesklingError):
    exit_code = 3


@contextmanager
def only_one(home: Home, name: Name) -> Iterator[None]:
    home.prepare()
    lock = FileLock(home.run / f"{name}.lock")
    try:
        lock.acquire(timeout=0.2)
    except Timeout as error:
        raise AlreadyRunning(f"The {name} is already running. `deskling stop` stops it.") from error
    try:
        write_atomically(home.run / f"{name}.pid", str(os.getpid()).encode())
        yield
    finally:
        _forget_pid(home, name)
        lock.release()


def _forget_pid(home: Home, name: Name) -> None:
    """Windows refuses while `stop` is reading the file, and one that is left would look like a crash."""
    for _ in range(20):
        with suppress(OSError):
            (home.run / f"{name}.pid").unlink(missing_ok=True)
            return
        time.sleep(0.01)


def find(home: Home, name: Name) -> psutil.Process | None:
    """The lock, not the pid file, says that it runs: a killed process leaves the file behind."""
    pid_file = home.run / f"{name}.pid"
    if not pid_file.exists():
        return None
    with suppress(Timeout), FileLock(home.run / f"{name}.lock", timeout=0):
        return None
    try:
        return psutil.Process(int(pid_file.read_text()))
    except (OSError, ValueError, psutil.Error):
        return None


def crashed(home: Home, name: Name) -> bool:
    return (home.run / f"{name}.pid").exists() and find(home, name) is None


def command(name: Name) -> list[str]:
    # -P keeps the folder that the user happens to be in off the import path.
    return [sys.executable, "-P", "-m", "deskling", *COMMANDS[name].split()]


class Child:
    """One of our processes, started so that it outlives us and our terminal."""

    def __init__(self, home: Home, name: Name, environment: dict[str, str] | None = None) -> None:
        home.prepare()
        self.name, self._log = name, home.log(name)
        if self._log.exists() and self._log.stat().st_size > LARGEST_LOG:
            self._log.unlink()
        detached = 0
        if sys.platform == "win32":
            detached = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                command(name),
                env=os.environ | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=detached,
            )

    def wait_until(self, ready: Callable[[], bool], seconds: float = 30) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            # Of two launches at once, the loser waits for the winner.
            if self.process.poll() not in (None, AlreadyRunning.exit_code):
                raise DesklingError(self.output() or f"The {self.name} ended at once. See {self._log}.")
            if time.monotonic() > deadline:
                raise DesklingError(f"The {self.name} does not answer. Run `deskling stop` and try again.")
            time.sleep(0.03)

    def output(self) -> str:
        written = self._log.read_bytes()[self._log_start :]
        return "\n".join(written.decode(errors="replace").strip().splitlines())


def ensure_hub(home: Home, environment: dict[str, str] | None = None) -> None:
    if not client.running(home):
        Child(home, "hub", environment).wait_until(lambda: client.running(home))


def stop(home: Home) -> list[Name]:
    """Returns what was running."""
    from deskling.core.commands import Quit

    # The desktop goes first, or it would take a hub that has to be killed for a crash and restart it.
    order: tuple[Name, ...] = ("desktop", "hub")
    found = {name: process for name in order if (process := find(home, name))}
    with suppress(DesklingError):
        client.call(home, "/v1/commands", Quit())
    for name, process in found.items():
        for force in (None, process.terminate, process.kill):
            with suppress(psutil.Error):
                if force:
                    force()
            if _ends(home, name):
                break
    return list(found)


def _ends(home: Home, name: Name) -> bool:
    deadline = time.monotonic() + 2
    while find(home, name):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True
