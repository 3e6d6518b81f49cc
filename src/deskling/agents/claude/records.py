"""The status file that the client keeps for each running process. It is undocumented, so it is optional."""

import glob
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from deskling.agents.claude.hooks import NAME, is_headless
from deskling.agents.claude.payloads import Id, PathText
from deskling.agents.claude.transcript import ClaudeTranscript
from deskling.agents.protocol import Status
from deskling.core.session import Origin, Project
from deskling.core.terminal import Terminal

LARGEST = 64 * 1024
STATUSES: dict[str | None, Literal["idle", "shell", "busy", "waiting"]] = {
    "idle": "idle",
    "shell": "shell",
    "busy": "busy",
    "waiting": "waiting",
}


class StatusFile(Struct, rename="camel"):
    pid: Annotated[int, Meta(gt=0, lt=2**32)]
    session_id: Id
    cwd: PathText = ""
    kind: str = "interactive"
    entrypoint: str = ""
    tmux: str | None = None  # session:@window.%pane
    status: str | None = None
    waiting_for: str | None = None
    started_at: float | None = None
    status_updated_at: float | None = None


class ClaudeRecords:
    def __init__(self, config_folder: Path) -> None:
        self.folder = config_folder / "sessions"
        self._projects = config_folder / "projects"

    def statuses(self) -> list[Status]:
        return [status for path in self.folder.glob("*.json") if (status := _read(path))]

    def transcript(self, origin: Origin) -> ClaudeTranscript | None:
        if origin.transcript:
            return ClaudeTranscript(Path(origin.transcript)) if origin.transcript.endswith(".jsonl") else None
        if Path(origin.id).name != origin.id:
            return None
        path = next(self._projects.glob(f"*/{glob.escape(origin.id)}.jsonl"), None)
        return ClaudeTranscript(path) if path else None


def _read(path: Path) -> Status | None:
    try:
        facts = path.stat()
        if facts.st_size > LARGEST or not path.is_file():
            return None
        file = msgspec.json.decode(path.read_bytes(), type=StatusFile)
    except (OSError, ValueError):  # it may be half written or just removed
        return None
    # "dialog open" is a menu that the user opened, not a question from the agent.
    asking = file.waiting_for != "dialog open"
    return Status(
        Origin(
            NAME,
            file.session_id,
            project=Project(file.cwd),
            terminal=Terminal(file.pid, tmux_pane=(file.tmux or "").rpartition(".")[2]),
            headless=is_headless(file.entrypoint) or file.kind != "interactive",
        ),
        STATUSES.get(file.status) if asking else None,
        since=file.status_updated_at / 1000 if file.status_updated_at else facts.st_mtime,
        began=file.started_at / 1000 if file.started_at else facts.st_mtime,
        kind="question" if file.waiting_for == "input needed" else "permission",
    )
