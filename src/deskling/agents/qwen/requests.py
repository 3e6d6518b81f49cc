"""A PermissionRequest as a card, and a decision as the hook's reply."""

import json
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskling.agents.cards import WHOLE_FILE, details, diff, fields, unshowable
from deskling.core.cards import Card, Decision, Kind, Option, Question

# The client ignores a hook's allow for these, and asks in the terminal anyway.
TERMINAL_ONLY: dict[str, Kind] = {
    "ask_user_question": "question",
    "exit_plan_mode": "plan",
    "propose_goal": "permission",
}


class Choice(Struct):
    label: str
    description: str = ""


class Asked(Struct):
    question: str
    options: list[Choice] = []
    multiSelect: bool = False


def card(tool: str, given: dict[str, Any]) -> Card:
    if absent := unshowable(given):
        return absent
    rest = dict(given)
    try:
        shown = _content(tool, rest)
    except (KeyError, msgspec.ValidationError):
        shown = None
    return replace(shown, details=shown.details + details(rest)) if shown else fields(given)


def _content(tool: str, rest: dict[str, Any]) -> Card | None:
    """Takes what it shows out of `rest`."""

    def text(name: str) -> str:
        return msgspec.convert(rest.pop(name), str)

    match tool:
        case "run_shell_command" | "monitor":
            return Card("command", text("command"), text("description") if "description" in rest else "")
        case "edit":
            return Card("diff", diff(text("old_string"), text("new_string")), text("file_path"))
        case "write_file":
            return Card("diff", diff("", text("content")), text("file_path"), WHOLE_FILE)
        case "exit_plan_mode":
            return Card("plan", text("plan"))
        case "ask_user_question":
            questions = tuple(
                Question(q.question, tuple(Option(o.label, o.description) for o in q.options), q.multiSelect)
                for q in msgspec.convert(rest.pop("questions"), list[Asked])
            )
            return Card("question", questions=questions)
    return None


def reply(decision: Decision) -> bytes:
    answer: dict[str, str] = {"behavior": decision.decision}
    if decision.decision == "deny":
        answer["message"] = decision.reason.strip() or "The user denied this in Deskling."
    own = {"hookEventName": "PermissionRequest", "decision": answer}
    return json.dumps({"hookSpecificOutput": own}).encode()
