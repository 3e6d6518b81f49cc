"""CPU of the hub and `deskling watch` while nothing happens, in a temporary home. Needs tmux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from deskling import agents, client, processes
from deskling.home import Home

SECONDS = 40


def share(watched: dict[str, psutil.Process]) -> str:
    before = {name: sum(process.cpu_times()[:2]) for name, process in watched.items()}
    time.sleep(SECONDS)
    used = {name: sum(process.cpu_times()[:2]) - before[name] for name, process in watched.items()}
    return ", ".join(f"{name} {seconds / SECONDS:.2%}" for name, seconds in used.items())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, DESKLING_HOME=folder, DESKLING_PORT="0")
        home, tmux = Home.find(), ["tmux", "-u", "-f", os.devnull, "-S", str(Path(folder, "tmux"))]
        processes.ensure_hub(home)
        try:
            start = ["new-session", "-dP", "-F", "#{pane_pid}", "-x", "120", "-y", "40"]
            pid = subprocess.check_output([*tmux, *start, sys.executable, "-m", "deskling", "watch"])
            watched = {"watch": psutil.Process(int(pid)), "hub": processes.find(home, "hub")}
            time.sleep(16)  # past the hint
            for sessions, event in ((1, "SessionStart"), (5, "SessionStart"), (5, "UserPromptSubmit")):
                for number in range(sessions):
                    payload = {"session_id": str(number), "hook_event_name": event, "cwd": f"/code/{number}"}
                    client.call(home, f"/v1/hooks/{agents.FIRST}", payload)
                time.sleep(1)
                print(f"{sessions} {'idle' if event == 'SessionStart' else 'working'}: {share(watched)}")
        finally:
            processes.stop(home)
            subprocess.run([*tmux, "kill-server"], capture_output=True)


if __name__ == "__main__":
    main()
