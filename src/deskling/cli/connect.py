"""`connect` and `disconnect`: show the change, ask, and only then make it."""

import sys

from deskling import agents
from deskling.agents import connections
from deskling.agents.hook_line import install_relay
from deskling.agents.protocol import Agent
from deskling.cli.asking import agreed
from deskling.errors import DesklingError
from deskling.home import Home


def connect(home: Home, names: list[str], yes: bool, dry_run: bool) -> None:
    chosen = [agents.find(name) for name in names] or [agent for agent in agents.every() if agent.installed()]
    if not chosen:
        raise DesklingError(f"No agent was found. To connect one anyway: deskling connect {agents.FIRST}")
    for agent in chosen:
        _connect(home, agent, yes, dry_run)


def offer(home: Home) -> None:
    """Ask once about each agent that is installed and not connected, if there is someone to ask."""
    if not (sys.stdin and sys.stdin.isatty()):
        return
    declined = connections.load(home).declined
    for agent in agents.every():
        new = agent.installed() and agent.name not in declined and not connections.of(home, agent)
        if new and not _connect(home, agent, yes=False, dry_run=False):
            connections.decline(home, agent)


def _connect(home: Home, agent: Agent, yes: bool, dry_run: bool) -> bool:
    folder = agent.config_folder()
    setup = agent.setup(home, folder)
    changes = connections.changes(setup)
    recorded = any(connection.config_folder == str(folder) for connection in connections.of(home, agent))
    if recorded and not changes:
        if not dry_run:
            install_relay(home)
        print(f"{agent.title} is already connected. Nothing to change.")
        return True
    print(f"Connecting {agent.title} leaves your settings as they are, and will:")
    for path, content in changes.items():
        print(f"  {'remove' if content is None else 'update' if path.exists() else 'create'} {path}")
        if dry_run and content:
            print("\n".join(f"    | {line}" for line in content.decode().splitlines()))
    print(f"  let Deskling read the status files and the ends of the transcripts in {folder}")
    if dry_run:
        print("Nothing was changed.")
        return False
    if not agreed(f"Connect {agent.title}?", yes):
        print("Nothing was changed. `deskling connect` asks again.")
        return False
    connections.connect(home, agent, folder, setup)
    print(f"{agent.title} is connected.", *setup.notes, sep="\n")
    return True


def disconnect(home: Home, names: list[str], yes: bool) -> None:
    for agent in [agents.find(name) for name in names] or agents.every():
        removals = connections.removals(home, agent)
        lines = connections.status_lines(home, agent)
        if not removals and not lines and not connections.of(home, agent):
            print(f"{agent.title} is not connected.")
            continue
        print(f"Disconnecting {agent.title} will:", *(f"  remove {path}" for path in removals), sep="\n")
        for edit in lines:
            print(f"  take the status line out of {edit.path}")
        print("  stop Deskling from reading its files")
        if agreed(f"Disconnect {agent.title}?", yes):
            connections.disconnect(home, agent)
            print(f"{agent.title} is disconnected. Open sessions keep their hooks until they restart.")
        else:
            print("Nothing was changed.")
