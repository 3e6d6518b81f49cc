"""The real Claude Code client in tmux, talking to a scripted model. Only for boxed tests."""

import json
import os
import shlex
import subprocess
import time
from pathlib import Path

from tests.rig.box import INSIDE, client_path
from tests.rig.hub import deskling
from tests.rig.model import Model
from tests.rig.needs import until

NEWEST, OLDEST = "claude-2.1.358", "claude-2.1.252"
KEY = "made-up-key-for-the-script-0000000000"


def tmux(*args):
    return subprocess.run(["tmux", "-u", "-f", "/dev/null", *args], capture_output=True, text=True).stdout


class Pane:
    def __init__(self, command, folder, width=110, height=50):
        size = ("-x", str(width), "-y", str(height))
        self.id = tmux("new-session", "-dP", "-F", "#{pane_id}", *size, "-c", str(folder), command).strip()
        self.pid = int(tmux("display", "-t", self.id, "-p", "#{pane_pid}"))
        self.folder = folder

    def screen(self, *flags):
        return tmux("capture-pane", "-p", "-t", self.id, *flags)

    def see(self, words):
        until(lambda: words in self.screen(), lambda: f"{words!r} in\n{self.screen()}")

    def press(self, *keys):
        tmux("send-keys", "-t", self.id, *keys)

    def answer(self, key):
        self.see("Do you want")
        time.sleep(1)  # a prompt ignores keys when it has just appeared
        self.press(key)

    def say(self, line):
        self.press("-l", line)
        self.see(line)
        time.sleep(0.4)  # an Enter that comes with the text is taken for part of a paste
        self.press("Enter")


class Claude:
    def __init__(self, version=NEWEST):
        assert os.environ.get(INSIDE), "a real client runs only in a box"
        self.program = client_path(version)
        self.model = Model()
        self.script = self.model.script
        self.home = Path.home()
        self.config = self.home / "claude config é"
        self.config.mkdir()
        os.environ["CLAUDE_CONFIG_DIR"] = str(self.config)
        os.environ["PATH"] = f"{self.program.parent}:{os.environ['PATH']}"
        self._trusted = {}

    def connect(self):
        deskling("connect", "claude", "--yes")

    def _prepare(self, project):
        folder = self.home / project
        folder.mkdir(exist_ok=True)
        if not self._trusted:
            self._trusted = {str(self.home): {"hasTrustDialogAccepted": True}}
            settings = {
                "hasCompletedOnboarding": True,
                "theme": "dark",
                "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
                "projects": self._trusted,
            }
            (self.config / ".claude.json").write_text(json.dumps(settings))
        environment = {
            "PATH": "/usr/bin:/bin",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "HOME": self.home,
            "CLAUDE_CONFIG_DIR": self.config,
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
            "CLAUDE_CODE_MAX_RETRIES": 0,
            "DISABLE_AUTOUPDATER": 1,
        }
        return folder, [f"{name}={value}" for name, value in environment.items()]

    def start(self, project="project", *args, mode="manual"):
        folder, environment = self._prepare(project)
        line = shlex.join([*environment, str(self.program), "--permission-mode", mode, *args])
        pane = Pane(f'exec env -i TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" {line}', folder)
        pane.see("❯")
        time.sleep(1)  # it draws its prompt before it reads keys
        return pane

    def headless(self, prompt, project="project"):
        folder, environment = self._prepare(project)
        command = ["env", "-i", *environment, self.program, "-p", prompt, "--permission-mode", "manual"]
        return subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        )
