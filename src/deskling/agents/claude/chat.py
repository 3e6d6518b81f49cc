"""One call to the model. Safe mode loads no hook, plugin or CLAUDE.md, and signs in as usual."""

import msgspec
from msgspec import Struct

from deskling.agents.protocol import OneShot


class _Result(Struct):
    type: str = ""
    result: str = ""
    is_error: bool = False
    api_error_status: int | None = None


def one_shot(system: str, model: str) -> OneShot:
    bare = ("--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--tools", "")
    asked = ("--system-prompt", system, f"--model={model or 'haiku'}", "--output-format", "json")
    # It would retry a 401 or a 429 for minutes.
    return OneShot(("-p", *bare, *asked), _read, {"CLAUDE_CODE_MAX_RETRIES": "1"})


def _read(output: bytes) -> str | int:
    # With `verbose` set, it prints a list of every message.
    told = msgspec.json.decode(output, type=_Result | list[_Result])
    for message in told if isinstance(told, list) else [told]:
        if message.type == "result":
            return (message.api_error_status or 0) if message.is_error else str(message.result)
    return 0
