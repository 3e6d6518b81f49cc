"""A PermissionRequest as a card, and a decision as the hook's reply."""

import difflib
import json
from functools import partial
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskling.agents.claude.payloads import Payload
from deskling.agents.protocol import Ask
from deskling.core.cards import Card, Decision, Kind, Option, Question

LARGEST_CARD = 2 * 1024 * 1024  # characters of input
LONGEST_DIFF = 1000  # lines; comparing takes time with the square of this
KINDS: dict[str, Kind] = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
WHERE = {
    "session": "for the rest of this session",
    "localSettings": "in this project, saved in .claude/settings.local.json",
    "projectSettings": "for everyone in this project, saved in .claude/settings.json",
    "userSettings": "in all your projects, saved in your settings.json",
}


class Rule(Struct, omit_defaults=True):
    toolName: str
    ruleContent: str | None = None


class AddRules(Struct):
    type: Literal["addRules"]
    rules: list[Rule]
    behavior: Literal["allow"]
    destination: str


class Choice(Struct):
    label: str
    description: str = ""


class Asked(Struct):
    question: str
    options: list[Choice] = []
    multiSelect: bool = False


class Edit(Struct):
    old_string: str
    new_string: str
    replace_all: bool = False


def kind(tool: str) -> Kind:
    return KINDS.get(tool, "permission")


def ask(payload: Payload) -> Ask:
    grants = _narrow_grants(payload) if kind(payload.tool_name) == "permission" else []
    return Ask(_card(payload, grants), partial(_reply, payload, grants))


def _card(payload: Payload, grants: list[AddRules]) -> Card:
    text = json.dumps([payload.tool_input, _promise(grants)], ensure_ascii=False)
    if len(text) > LARGEST_CARD:
        return Card("absent", "This request is too large to show here.")
    try:
        given, always = json.loads(text.encode())
    except UnicodeEncodeError:
        return Card("absent", "This request holds broken characters, so it can't be shown faithfully.")
    rest = dict(given)
    try:
        card = _content(payload.tool_name, rest)
    except (KeyError, msgspec.ValidationError):
        if kind(payload.tool_name) == "question":
            return Card("absent", "This question has a form that Deskling does not know.")
        card = None
    if card is None:
        return Card("fields", json.dumps(given, indent=2, ensure_ascii=False), always=always)
    details = tuple((name, _as_text(value)) for name, value in rest.items() if value is not False)
    return replace(card, details=card.details + details, always=always)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _content(tool: str, rest: dict[str, Any]) -> Card | None:
    """Takes what it shows out of `rest`."""

    def text(name: str) -> str:
        return msgspec.convert(rest.pop(name), str)

    match tool:
        case "Bash" | "PowerShell":
            return Card("command", text("command"), text("description") if "description" in rest else "")
        case "Edit":
            return Card("diff", _diff(text("old_string"), text("new_string")), text("file_path"))
        case "MultiEdit":
            edits = msgspec.convert(rest.pop("edits"), list[Edit])
            heads = ("@@ every occurrence @@" if edit.replace_all else "@@" for edit in edits)
            parts = (
                f"{head}\n{_diff(e.old_string, e.new_string)}" for head, e in zip(heads, edits, strict=True)
            )
            return Card("diff", "\n".join(parts), text("file_path"))
        case "Write":
            whole = (("writes", "the whole file, replacing any that is there"),)
            return Card("diff", _diff("", text("content")), text("file_path"), whole)
        case "ExitPlanMode":
            rest.pop("planFilePath", None)
            return Card("plan", text("plan"))
        case "AskUserQuestion":
            questions = tuple(
                Question(q.question, tuple(Option(o.label, o.description) for o in q.options), q.multiSelect)
                for q in msgspec.convert(rest.pop("questions"), list[Asked])
            )
            return Card("question", questions=questions)
    return None


def _diff(old: str, new: str) -> str:
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    if old and new and old.endswith("\n") != new.endswith("\n"):
        (before if old.endswith("\n") else after).append("")
    steps = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= LONGEST_DIFF:
        steps = list(difflib.SequenceMatcher(None, before, after).get_opcodes())
    lines: list[str] = []
    for change, start, end, new_start, new_end in steps:
        lines += (f"{' ' if change == 'equal' else '-'}{line}" for line in before[start:end])
        if change != "equal":
            lines += (f"+{line}" for line in after[new_start:new_end])
    return "\n".join(lines)


def _narrow_grants(payload: Payload) -> list[AddRules]:
    """The client also suggests whole folders and accepting every edit, which is far more than was asked."""
    grants = []
    for suggestion in payload.permission_suggestions or ():
        try:
            grant = msgspec.convert(suggestion, AddRules)
        except (msgspec.ValidationError, UnicodeError):
            continue
        if grant.rules and grant.destination in WHERE and all(map(_is_narrow, grant.rules)):
            grants.append(grant)
    return grants


def _is_narrow(rule: Rule) -> bool:
    if rule.ruleContent is None:
        return (
            rule.toolName.startswith("mcp__") and rule.toolName.count("__") >= 2 and "*" not in rule.toolName
        )
    return bool(rule.ruleContent.removeprefix("domain:").strip("*/~:. "))


def _promise(grants: list[AddRules]) -> str:
    def name(rule: Rule) -> str:
        return rule.toolName if rule.ruleContent is None else f"{rule.toolName}({rule.ruleContent})"

    return "; ".join(f"{', '.join(map(name, grant.rules))} {WHERE[grant.destination]}" for grant in grants)


def _reply(payload: Payload, grants: list[AddRules], decision: Decision) -> bytes:
    # Never `interrupt`: arriving after a "Yes" in the terminal, it would abort the running tool.
    answer: dict[str, Any] = {"behavior": decision.decision}
    if decision.decision == "deny":
        answer["message"] = decision.reason.strip() or "The user denied this in Deskling."
    elif kind(payload.tool_name) == "question":
        answers = {text: a if isinstance(a, str) else ", ".join(a) for text, a in decision.answers.items()}
        answer["updatedInput"] = {**payload.tool_input, "answers": answers}
    elif kind(payload.tool_name) == "plan":
        # Without its input, the client ignores an allow.
        answer["updatedInput"] = payload.tool_input
    elif decision.always:
        answer["updatedPermissions"] = msgspec.to_builtins(grants)
    return json.dumps(
        {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": answer}}
    ).encode()
