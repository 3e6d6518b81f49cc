"""Hooks as busy agents send them."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from tests.rig.hub import payload

STEPS = 12  # tool calls in a turn


def _session(number: int, size: int) -> Iterator[dict[str, Any]]:
    folder = f"/code/project{number}"
    for turn in itertools.count():
        common = {"session": f"s{number}", "cwd": folder, "prompt_id": f"p{turn}"}
        yield payload("UserPromptSubmit", prompt="Fix the failing test", **common)
        # Turns differ in length, or all sessions would finish together.
        for step in range(STEPS // 2 + (number + turn) % STEPS):
            path = f"{folder}/src/file{step % 5}.py"
            tool, given = (
                ("Read", {"file_path": path}),
                (
                    "Edit",
                    {"file_path": path, "old_string": "a" * (size // 4), "new_string": "b" * (size // 4)},
                ),
                (
                    "Bash",
                    {
                        "command": f"pytest -q tests/test_{number}_{turn}_{step}.py",
                        "description": "Run the tests",
                    },
                ),
            )[step % 3]
            call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{turn:012}_{step:011}"}
            yield payload("PreToolUse", **call, **common)
            yield payload("PostToolUse", tool_response={"stdout": "x" * size}, **call, **common)
        yield payload("Stop", last_assistant_message="Fixed.", **common)


def bodies(sessions: int, size: int = 1000) -> Iterator[bytes]:
    """Without end. Each session has its go in turn."""
    for session in itertools.cycle([_session(number, size) for number in range(sessions)]):
        yield json.dumps(next(session)).encode()
