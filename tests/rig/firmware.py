"""A Hardware Buddy as its stock firmware behaves, limits and quirks included. It does no I/O.

`faults` collects what a real device would suffer in silence.
"""

import base64
import json
import time

LIMITS = {"msg": 23, "entry": 91, "id": 39, "tool": 19, "hint": 43, "name": 23, "owner": 31}


class Firmware:
    def __init__(self, storage=1_900_000, encrypted=True):
        self.storage, self.encrypted = storage, encrypted
        self.name, self.owner, self.species, self.clock = "Buddy", "", None, None
        self.pack, self.files, self.installed = None, {}, False
        self.faults, self.lines, self.outputs = [], [], []
        self.credited = self.wakes = 0
        self.hud = True
        self.intercept = lambda message: True  # false loses the ack
        self.restart()

    def restart(self):
        self.booted, self.clock = time.monotonic() - 1, None
        self.shown = {"total": 0, "running": 0, "waiting": 0, "msg": "", "entries": []}
        self.prompt, self.completed, self._tokens = None, False, None
        self._answered, self._buffer, self._receiving, self._open = None, b"", False, None

    def feed(self, data):
        *lines, self._buffer = (self._buffer + data).replace(b"\r", b"\n").split(b"\n")
        for line in filter(None, lines):
            try:
                assert len(line) <= 1023 and line.startswith(b"{")
                message = json.loads(line)
            except (AssertionError, ValueError):
                self.faults.append(f"dropped {line[:40]}")
                continue
            self.lines.append(message)
            self._handle(message)

    def press(self, decision):
        """Once for each prompt."""
        if self.prompt and self._answered != self.prompt["id"]:
            self._answered = self.prompt["id"]
            self.say({"cmd": "permission", "id": self._answered, "decision": decision}, end=b"")
            self.say(b"\r\n")

    @property
    def rows(self):
        """What is drawn of the hint. The buttons work whether or not anything is."""
        hint = self.prompt["hint"].encode() if self.prompt and self.hud else b""
        return [row.decode(errors="replace") for row in (hint[:21], hint[21:42]) if row]

    @property
    def pose(self):
        if self.shown["waiting"]:
            return "attention"
        return "celebrate" if self.completed else "busy" if self.shown["running"] >= 3 else "idle"

    def time_out(self):
        """As after 30 s with no line. The prompt stays."""
        self.shown |= {"total": 0, "running": 0, "waiting": 0}

    def say(self, message, end=b"\n"):
        for output in self.outputs:
            output(message if isinstance(message, bytes) else json.dumps(message).encode() + end)

    def _cut(self, text, field):
        if len(text.encode()) > LIMITS[field]:
            self.faults.append(f"cut {field}")
        return text.encode()[: LIMITS[field]].decode(errors="replace")

    def _handle(self, message):
        command = message.get("cmd")
        if handler := getattr(self, f"_on_{command}", None):
            if (ack := handler(message)) is not None and self.intercept(message):
                self.say({"ack": command, "ok": True, "n": 0} | ack)
        elif "time" in message:
            self.clock = message["time"]
        else:
            self._snapshot(message)

    def _snapshot(self, message):
        for key in ("total", "running", "waiting"):
            if 0 <= message.get(key, -1) <= 255:
                self.shown[key] = message[key]
        self.shown["msg"] = self._cut(message.get("msg", self.shown["msg"]), "msg")
        if "entries" in message:
            self.faults += ["lost the newest entries"] * (len(message["entries"]) > 8)
            self.shown["entries"] = [self._cut(entry, "entry") for entry in message["entries"][:8]]
            self.wakes += self.shown["entries"][-1:] not in ([], [self.shown["msg"]])
        if isinstance(tokens := message.get("tokens"), int):
            tokens = tokens if tokens < 2**31 else 0
            self.credited += 0 if self._tokens is None else max(0, tokens - self._tokens)
            self._tokens = tokens
        prompt = message.get("prompt")
        if prompt and self.prompt and prompt["id"] != self.prompt["id"]:
            self.faults.append("one prompt replaced another")
        if prompt and len(prompt.get("hint", "").encode()) > 42:
            self.faults.append("part of a hint is off the screen")
        self.prompt = prompt and {
            field: self._cut(prompt.get(field, ""), field) for field in ("id", "tool", "hint")
        }
        self.completed = message.get("completed") is True

    def _used(self):
        return 8192 + (16_384 + sum(map(len, self.files.values())) if self.pack else 0) if self.storage else 0

    def _on_status(self, message):
        system = {"up": int(time.monotonic() - self.booted), "heap": 90_000, "fsTotal": self.storage}
        return {
            "data": {
                "name": self.name,
                "owner": self.owner,
                "sec": self.encrypted,
                "bat": {"pct": 87, "mV": 4070, "mA": -120, "usb": True},
                "sys": system | {"fsFree": self.storage - self._used()},
                "stats": {"appr": 4, "deny": 1, "vel": 8, "nap": 0, "lvl": 3},
            }
        }

    def _on_owner(self, message):
        self.owner = self._cut(message["name"], "owner")
        return {}

    def _on_name(self, message):
        self.name = self._cut(message["name"], "name")
        return {}

    def _on_species(self, message):
        self.species = message["idx"]
        return {}

    def _on_char_begin(self, message):
        if message["total"] + 4096 > (room := max(0, self.storage - 8192)):
            return {"ok": False, "n": room}
        self.pack, self.files, self.installed, self._receiving = (
            self._cut(message["name"], "name"),
            {},
            False,
            True,
        )
        return {}

    def _on_file(self, message):
        if self._receiving:
            self._open, self._size = message["path"], message["size"]
            self.files[self._open] = b""
            return {}
        return None

    def _on_chunk(self, message):
        if not self._receiving:
            return None
        if self._open is None or len(data := base64.b64decode(message["d"])) > 300:
            return {"ok": False}
        self.files[self._open] += data
        return {"n": len(self.files[self._open])}

    def _on_file_end(self, message):
        if not (self._receiving and self._open):
            return None
        length, self._open = len(self.files[self._open]), None
        return {"ok": self._size in (0, length), "n": length}

    def _on_char_end(self, message):
        if not self._receiving:
            return None
        self._receiving, self.installed = False, "states" in json.loads(self.files.get("manifest.json", "{}"))
        return {"ok": self.installed}
