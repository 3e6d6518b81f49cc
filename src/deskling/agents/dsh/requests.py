"""A tool call as a card, and a decision as the plugin's reply."""

import json
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskling.agents.cards import WHOLE_FILE, details, diff, fields, unshowable
from deskling.core.cards import Card, Decision, Kind, Option, Question
from deskling.core.words import phrase

# These wait on the page through a service that has room for one answerer, so we only show them.
ASKING: dict[str, Kind] = {"ask_user_question": "question", "exit_plan_mode": "plan"}
UNKNOWN = Card("absent", phrase("DeepSeek Harness did not say what would run. Its page has the details."))


class Asked(Struct):
    question: str
    options: tuple[Option, ...] = ()
    multi_select: bool = False


def given(arguments: str) -> dict[str, Any] | None:
    """They are as the model wrote them, which need not be JSON."""
    try:
        value = json.loads(arguments)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def card(tool: str, arguments: dict[str, Any] | None, reason: str = "") -> Card:
    if arguments is None:
        return UNKNOWN
    if absent := unshowable([arguments, reason]):
        return absent
    rest, why = dict(arguments), details({phrase("field of a request|asks to"): reason or None})
    try:
        shown = _content(tool, rest)
    except (KeyError, msgspec.ValidationError):
        shown = None
    if shown is None:
        return replace(fields(arguments), details=why)
    # A request to leave the sandbox quotes these two.
    if reason == f"escalate sandbox to {rest.get('sandbox_permissions')}: {rest.get('justification')}":
        rest |= {"sandbox_permissions": None, "justification": None}
    return replace(shown, details=why + shown.details + details(rest))


def _content(tool: str, rest: dict[str, Any]) -> Card | None:
    """Takes what it shows out of `rest`."""

    def text(name: str) -> str:
        return msgspec.convert(rest.pop(name), str)

    match tool:
        case "bash" | "pwsh":
            return Card("command", text("command"), text("description") if "description" in rest else "")
        case "edit":
            return Card("diff", diff(text("old_string"), text("new_string")), text("file_path"))
        case "write":
            return Card("diff", diff("", text("content")), text("file_path"), WHOLE_FILE)
        case "exit_plan_mode":
            return Card("plan", text("plan"))
        case "ask_user_question":
            asked = msgspec.convert(rest.pop("questions"), list[Asked])
            questions = tuple(Question(q.question, q.options, q.multi_select) for q in asked)
            return Card("question", questions=questions)
    return None


def reply(decision: Decision) -> bytes:
    return json.dumps({"outcome": "allowed-once" if decision.decision == "allow" else "rejected"}).encode()
