"""One call to the model, with no plugins and the database in memory."""

import json

import msgspec

from deskling.agents.protocol import OneShot

AGENT = "deskling-chat"


def one_shot(system: str, model: str) -> OneShot:
    # An agent of our own, whose rule comes last. The user's rules can outrank OPENCODE_PERMISSION.
    agent = {"mode": "primary", "prompt": system, "permission": {"*": "deny"}}
    settings = {"agent": {AGENT: agent}, "share": "disabled", "snapshot": False}
    arguments = ("run", "--pure", "--title", "chat", "--agent", AGENT, "--format", "json")
    environment = {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": json.dumps(settings)}
    # It would look for settings in the folders above, and anyone can write to /tmp.
    environment["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
    return OneShot((*arguments, f"--model={model}") if model else arguments, _read, environment)


def _read(output: bytes) -> str | int:
    texts = []
    for event in msgspec.json.Decoder().decode_lines(output):
        match event:
            case {"type": "text", "part": {"text": str(text)}}:
                texts.append(text)
            case {"type": "error", "error": {"data": {"statusCode": int(status)}}}:
                return status
    return "\n".join(texts) or 0
