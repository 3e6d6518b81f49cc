"""`/deskling` in the client, and what else we tell it through a prompt's hook."""

import json
import re

from deskling.agents.protocol import Order, Prompt

# A plugin's command also goes by its full name.
COMMAND = re.compile(r"\s*/(?:deskling:)?deskling(?:\s+(.*))?", re.DOTALL)
SKILL_FILE = "skills/deskling/SKILL.md"
# The hook answers before this is expanded. The model sees it only if the hook did not.
SKILL = """---
name: deskling
description: Your Deskling buddy (hatch, pet, card, mute, unmute, rename)
argument-hint: hatch | pet | card | mute | unmute | rename NAME
disable-model-invocation: true
---

Deskling is not running, so it could not answer. Say so in one line, and that `deskling` in a terminal starts
it. Do nothing else.
"""


def order(prompt: str, event: str) -> Order | None:
    def reply(text: str) -> bytes:
        own = {"hookEventName": event, "suppressOriginalPrompt": True}
        return json.dumps({"decision": "block", "reason": text, "hookSpecificOutput": own}).encode()

    found = COMMAND.fullmatch(prompt)
    return found and Order((found[1] or "").strip()[:200], reply)


def prompt(text: str) -> Prompt:
    def brief(context: str) -> bytes:
        own = {"hookEventName": "UserPromptSubmit", "additionalContext": context}
        return json.dumps({"hookSpecificOutput": own}).encode()

    return Prompt(text, brief)
