"""Takes in what an adapter heard."""

from msgspec.structs import replace

from deskling.agents.protocol import Heard
from deskling.core import events as e
from deskling.core.session import Origin
from deskling.hub import liveness, projects
from deskling.hub.hub import Hub

# The branch is read again at these.
BOUNDARIES = (e.SessionStarted, e.PromptSubmitted, e.TurnEnded)


def take(hub: Hub, heard: Heard) -> None:
    first = next(iter(heard.events), None)
    if isinstance(first, e.Hook):
        hub.apply(e.Introduced(completed(hub, heard.origin, isinstance(first, BOUNDARIES)), first.revives))
    for event in heard.events:
        hub.apply(event)


def completed(hub: Hub, told: Origin, look_again: bool) -> Origin:
    """What one source told us, with what we knew and what can be looked up."""
    session = hub.world.sessions.get(told.key)
    known = session.origin if session else Origin(told.agent, told.id, told.public)
    project = known.project
    if look_again or not project.folder:
        folder = project.folder or told.project.folder
        project = projects.named(folder) if told.public else projects.inspected(folder)
    origin = replace(known, project=project, transcript=told.transcript or known.transcript)
    if told.terminal == known.terminal or not (told.terminal.pid or told.terminal.tmux_pane):
        return replace(origin, headless=told.headless or known.headless)
    # A pid that we can't see belongs to another namespace, or its agent has only just exited.
    born = liveness.born(told.terminal.pid)
    terminal = told.terminal if born else replace(told.terminal, pid=known.terminal.pid)
    return replace(origin, terminal=terminal, born=born or known.born, headless=told.headless)
