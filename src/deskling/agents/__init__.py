"""One module for each agent. Nothing outside this package learns an agent's name."""

from importlib import import_module

from deskling.agents.protocol import Agent
from deskling.errors import DesklingError

NAMES = ("claude",)
# Blue Puppet's `/state` route takes this agent's payloads, and the demo plays them.
FIRST = "claude"


def find(name: str) -> Agent:
    if name not in NAMES:
        raise DesklingError(f"There is no agent called {name[:40]!r}. Deskling knows: {', '.join(NAMES)}.")
    agent: Agent = import_module(f"{__name__}.{name}").AGENT
    return agent


def every() -> list[Agent]:
    return [find(name) for name in NAMES]
