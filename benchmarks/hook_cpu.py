"""The CPU that the installed hook line costs, beside a bare Python's:  python benchmarks/hook_cpu.py"""

import json
import os
import resource
import statistics
import subprocess
import tempfile
import time

from deskling import agents, processes, sites
from deskling.agents.hook_line import status_command
from deskling.home import Home

ROUNDS = 300


def cpu(command: list[str], payload: bytes) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=payload, stdout=subprocess.DEVNULL, env={}, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, DESKLING_HOME=folder, DESKLING_PORT="0", PATH="")
        home = Home.find()
        site = sites.here(home)
        processes.ensure_hub(home)
        hooks = json.loads(agents.find("claude").hook_config(site))["hooks"]
        commands = {
            "python -I -S -c pass": [str(site.python), "-I", "-S", "-c", "pass"],
            "the hook line": ["/bin/sh", "-c", hooks["PreToolUse"][0]["hooks"][0]["command"]],
            "the status line": ["/bin/sh", "-c", status_command(site, "ansi", "claude")],
        }
        payload = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_input": {"command": "x" * 1000}}
        try:
            rounds = [
                [cpu(command, json.dumps(payload).encode()) for command in commands.values()]
                for _ in range(ROUNDS)
            ]
            hub = processes.find(home, "hub")
            hub.suspend()
            began = time.monotonic()
            cpu(commands["the hook line"], json.dumps(payload).encode())
            print(f"With the hub hung, the hook line gave up after {time.monotonic() - began:.2f} s.")
            hub.resume()
        finally:
            processes.stop(home)
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:24}{median:6.2f} ms  {median / medians[0]:.2f}x")


if __name__ == "__main__":
    main()
