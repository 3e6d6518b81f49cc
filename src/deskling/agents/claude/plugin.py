"""Connects through a plugin folder of our own, which the client loads with no change to its settings."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from deskling.agents.claude.command import EXPANSION, SKILL, SKILL_FILE, expansion_line
from deskling.agents.claude.hooks import NAME, VARIABLES
from deskling.agents.hook_line import hook_line, relay_call
from deskling.agents.protocol import Setup
from deskling.home import Home

Version = tuple[int, ...]
OLDEST_TRIED = (2, 1, 252)
# The newest client seen to lack Interrupt. Older ones drop all of a plugin's hooks over one unknown event.
LAST_WITHOUT_INTERRUPT = (2, 1, 296)
EVENTS = (
    "SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
    "PostToolUseFailure", "PostToolBatch", "Notification", "SubagentStart", "SubagentStop", "PreCompact",
    "PostCompact", "Stop", "StopFailure", "SessionEnd", EXPANSION,
)  # fmt: skip
HOOKS_FILE = "hooks/hooks.json"


def installed() -> bool:
    return shutil.which("claude") is not None or config_folder().is_dir()


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser().absolute()


def own_folder(config_folder: Path) -> Path:
    return config_folder / "skills" / "deskling"


def client_version() -> Version | None:
    program = shutil.which("claude")
    if program is None:
        return None
    try:
        done = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=15
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", done.stdout)
    return tuple(map(int, found.groups())) if found else None


def _hooks(home: Home, version: Version | None) -> str:
    def entry(event: str) -> list[dict[str, Any]]:
        # A request is held for as long as the terminal's own prompt is up, which may be overnight.
        timeout = 86_400 if event == "PermissionRequest" else 5
        line = hook_line(home, NAME, VARIABLES)
        if event == EXPANSION:
            line = expansion_line(relay_call(home, NAME, VARIABLES))
        return [{"hooks": [{"type": "command", "command": line, "timeout": timeout}]}]

    events = (*EVENTS, "Interrupt") if version and version > LAST_WITHOUT_INTERRUPT else EVENTS
    return _json({"hooks": {event: entry(event) for event in events}})


def _json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def hook_config(home: Home) -> str:
    return _hooks(home, client_version())


def setup(home: Home, config_folder: Path) -> Setup:
    version = client_version()
    notes = ["Sessions that are already open get a pet at once, and cards after /reload-plugins."]
    if version is None:
        notes.append(
            "`claude` was not found on PATH, so only events that every tried version knows are used."
        )
    elif version < OLDEST_TRIED:
        notes.append(
            "This Claude Code is older than any tried and may ignore the hooks. Run `claude update`."
        )
    manifest = {"name": "deskling", "version": "1.0.0", "description": "Shows this session as a Deskling pet"}
    files = {
        ".claude-plugin/plugin.json": _json(manifest),
        HOOKS_FILE: _hooks(home, version),
        SKILL_FILE: SKILL,
    }
    return Setup(own_folder(config_folder), files, tuple(notes))


def trial(config_folder: Path, session: str) -> tuple[str, list[bytes]]:
    hooks = json.loads((own_folder(config_folder) / HOOKS_FILE).read_bytes())["hooks"]
    payloads = [{"session_id": session, "hook_event_name": name} for name in ("SessionStart", "SessionEnd")]
    return hooks["SessionStart"][0]["hooks"][0]["command"], [json.dumps(p).encode() for p in payloads]


def problems(config_folder: Path) -> list[str]:
    path = config_folder / "settings.json"
    try:
        settings = json.loads(path.read_bytes())
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        return [f"{path} can't be read ({error}). Correct it: Claude Code skips a broken settings file."]
    match settings:
        case {"disableAllHooks": True}:
            return [f"`disableAllHooks` in {path} switches our hooks off. Remove it."]
        case {"enabledPlugins": {"deskling@skills-dir": False}}:
            return [f"Our plugin is disabled in {path}. Run `claude plugin enable deskling@skills-dir`."]
    return []
