"""Sessions in words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from deskling.core.companion import work
from deskling.core.session import Call, Project, Session
from deskling.core.text import count, one_line
from deskling.core.views import RequestView, SessionView
from deskling.core.world import HEADLESS, World

ASKS = {"permission": "needs permission", "question": "has a question", "plan": "has a plan for you"}
HINT = "Your buddy is waiting in its egg: deskling hatch"
RAINBOW = ("#e5484d", "#e8800c", "#c9a400", "#2fa866", "#1ba3b8", "#3f8cf0", "#a45cf0")


def labels(world: World, sessions: Sequence[Session]) -> dict[str, str]:
    """By key: the project's name, with whatever tells it from another of the same name."""
    namesakes: defaultdict[tuple[str, str], set[Project]] = defaultdict(set)
    for s in sessions:
        namesakes[s.origin.project.name, s.origin.host].add(s.origin.project)
    distinct = {
        project: f"{name} · {mark}" if mark else name
        for (name, _), projects in namesakes.items()
        for project, mark in _marks(projects).items()
    }
    return {
        s.key: (
            (s.pet != HEADLESS and world.pets[s.pet].name) or distinct[s.origin.project] or s.origin.agent
        )
        + (f" @ {s.origin.host}" if s.origin.host else "")
        for s in sessions
    }


def _marks(projects: set[Project]) -> dict[Project, str]:
    if len({project.folder for project in projects}) == 1:
        return dict.fromkeys(projects, "")
    branches = Counter(branch for _, branch in {(project.folder, project.branch) for project in projects})
    return {
        p: p.branch
        if p.branch and branches[p.branch] == 1
        else p.worktree or one_line(PurePath(p.folder).parent.name)
        for p in projects
    }


def current_call(s: Session) -> Call | None:
    return next((call for call in reversed(s.calls) if not call.subagent), None)


def activity(s: Session) -> str | None:
    if s.state != "working":
        return None
    if s.compacting:
        return "compacting"
    call = current_call(s)
    if call is None:
        return "thinking" if s.occupation is None else "working"
    return "delegating" if call.delegates else call.tool


def running_tasks(s: Session) -> int:
    return sum(not task.finished for task in s.tasks)


def status(s: Session) -> str:
    if s.offline:
        return "link down"
    match s.state:
        case "needs_you":
            return ASKS[s.requests[0].kind]
        case "working" if s.unsure:
            return "working? silent for a while"
        case "working":
            call = current_call(s)
            return f"running {call.tool}" if call and not call.delegates else activity(s) or "working"
        case "background" if s.delegated:
            return f"waiting on {count(max(1, running_tasks(s)), 'task')}"
        case "background":
            ending = "finished" if s.turn == "ended" else "stopped"
            return f"{ending}, {count(running_tasks(s), 'task')} running"
        case "error":
            return "failed"
    return s.state


def summary(sessions: Sequence[Session]) -> str:
    """Such as "1 needs you, 2 working"."""
    states: Counter[str] = Counter("offline" if s.offline else s.state for s in sessions)
    words = {
        "needs_you": "needs you" if states["needs_you"] == 1 else "need you",
        "error": "failed",
        "done": "done",
        "working": "working",
        "background": "in background",
        "idle": "idle",
        "offline": "out of reach",
    }
    counts = (f"{states[state]} {word}" for state, word in words.items() if states[state])
    return ", ".join(counts) or "no sessions"


def heading(request: RequestView) -> str:
    who = "A subagent" if request.subagent else "The agent"
    if not request.tool:
        return f"{who} is waiting for you"
    asks = {"permission": f"wants to use {request.tool}", "question": "has a question", "plan": "has a plan"}
    return f"{who} {asks[request.kind]}"


def figures(view: SessionView) -> str:
    """Such as "12,400 tokens out · about 84% context left"."""
    parts = []
    if view.tokens.output:
        parts.append(f"{view.tokens.output:,}{'+' if view.tokens.partial else ''} tokens out")
    if view.context:
        parts.append(f"{'about ' if view.context.estimated else ''}{view.context.left}% context left")
    return " · ".join(parts)


def news(view: SessionView) -> list[str]:
    """What there is to know beside the state: its receipt, warnings, and its step or last line."""
    receipt = view.receipt
    lines = [
        work.words(receipt) if receipt else "",
        *(f"⚠ {alert.text}" for alert in view.alerts),
        view.detail,
    ]
    lines.append(f"“{receipt.last_line}”" if receipt and receipt.last_line else "")
    return [line for line in lines if line]
