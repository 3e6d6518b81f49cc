"""`deskling doctor`: each finding is a problem with its fix, a note, or fine."""

import shutil
import subprocess
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from deskling import __version__, agents, client, config, nest, processes
from deskling.agents import connections
from deskling.agents.protocol import Agent
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.system import display

Finding = tuple[Literal["ok", "note", "PROBLEM"], str]


def doctor(home: Home) -> bool:
    """Whether all is well."""
    problems = 0
    for check in (_settings(home), _buddy(home), _hub(home), _agents(home), _desktop(home)):
        for verdict, text in _guarded(check):
            print(f"{verdict:8}{text}")
            problems += verdict == "PROBLEM"
    return not problems


def _guarded(check: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from check
    except DesklingError as error:
        yield "PROBLEM", str(error)


def _settings(home: Home) -> Iterator[Finding]:
    _, warnings = config.load(home.config)
    yield from (("PROBLEM", warning) for warning in warnings)
    if not warnings:
        yield "ok", f"The settings are valid ({home.config})."


def _buddy(home: Home) -> Iterator[Finding]:
    buddy = nest.load(home)
    yield ("ok", f"{buddy.name} is well.") if buddy else ("note", str(nest.NotHatched()))


def _hub(home: Home) -> Iterator[Finding]:
    about = msgspec.json.decode(client.call(home, "/v1/hub"))
    yield "ok", f"The hub is running on port {about['port']}."
    if about["version"] != __version__:
        yield "PROBLEM", f"The hub is version {about['version']}. Run `deskling stop`, then `deskling`."
    for topic in ("port", "database"):
        yield from (("note", notice) for notice in about["notices"].get(topic, ()))


def _agents(home: Home) -> Iterator[Finding]:
    for agent in agents.every():
        folders = [Path(connection.config_folder) for connection in connections.of(home, agent)]
        if agent.installed() and agent.config_folder() not in folders:
            fix = f"Run `deskling connect {agent.name}`."
            yield "PROBLEM", f"{agent.title} is not connected in {agent.config_folder()}. {fix}"
        elif not folders:
            yield "note", f"{agent.title} was not found. If you have it, run `deskling connect {agent.name}`."
        for folder in folders:
            yield from _connection(home, agent, folder)


def _connection(home: Home, agent: Agent, folder: Path) -> Iterator[Finding]:
    fix = f"Run `deskling connect {agent.name}`."
    yield from (("PROBLEM", problem) for problem in agent.problems(folder))
    if connections.changes(agent.setup(home, folder)) or not home.relay.exists():
        yield "PROBLEM", f"{agent.title}'s hooks in {folder} are missing or out of date. {fix}"
    if not client.running(home):
        return
    session = f"doctor-{uuid.uuid4()}"
    try:
        line, (start, end) = agent.trial(folder, session)
    except (OSError, ValueError, LookupError, TypeError):
        return  # reported just above
    shell = shutil.which("sh") or shutil.which("/bin/sh")
    if shell is None:
        yield "note", "No `sh` is on PATH, so the hook was not tried. Run `deskling doctor` in Git Bash."
        return
    began = time.monotonic()
    subprocess.run([shell, "-c", line], input=start, capture_output=True, timeout=10)
    took = time.monotonic() - began
    arrived = session.encode() in client.call(home, "/v1/sessions")
    subprocess.run([shell, "-c", line], input=end, capture_output=True, timeout=10)
    if arrived:
        yield (
            "ok",
            f"An event went through {agent.title}'s installed hook to the hub in {took * 1000:.0f} ms.",
        )
    else:
        yield "PROBLEM", f"An event sent through {agent.title}'s installed hook did not reach the hub. {fix}"


def _desktop(home: Home) -> Iterator[Finding]:
    yield from (("note", limit) for limit in display.limits())
    if not display.has_display():
        return
    if problem := display.qt_problem():
        yield "PROBLEM", problem
    elif processes.find(home, "desktop"):
        yield "ok", "The desktop pets are running."
    else:
        yield "note", "The desktop pets are not running. `deskling` starts them."
