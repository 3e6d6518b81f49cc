"""Our line in the client's status bar. A plugin can't have one, so it goes in the user's settings."""

import re
import shlex
from pathlib import Path

from deskling import jsonc
from deskling.agents.claude.hooks import NAME
from deskling.agents.hook_line import status_command
from deskling.edits import Edit
from deskling.sites import Site

KEY = "statusLine"
REFRESH = (KEY, "refreshInterval")
REFRESH_SECONDS = 5  # or the client would redraw it only when its own session moves
MARK = ": deskling; "
# The user's own command stays in the line, so that it goes on working if Deskling is deleted.
THEIRS = MARK + 'given=$(cat); printf \'%s\\n\' "$given" | (eval {}); echo; printf %s "$given" | {}'
QUOTED = re.compile(r"""\(eval ((?:'[^']*'|"'"|[^'")])+)\); echo; """)


def edit(site: Site, config_folder: Path) -> Edit:
    ours = status_command(site, "ansi", NAME)

    def add(text: str) -> str:
        theirs = _theirs(text)
        line = THEIRS.format(shlex.quote(theirs), ours) if theirs else MARK + ours
        for path, value in (((KEY, "type"), "command"), ((KEY, "command"), line)):
            text = text if jsonc.get(text, path, str) == value else jsonc.put(text, path, value)
        return text if jsonc.get(text, REFRESH, object) else jsonc.put(text, REFRESH, REFRESH_SECONDS)

    return Edit(config_folder / "settings.json", add, _drop)


def _theirs(text: str) -> str:
    line: str = jsonc.get(text, (KEY, "command"), str) or ""
    if not line.startswith(MARK):
        return line
    found = QUOTED.search(line)
    return shlex.split(found[1])[0] if found else ""


def _drop(text: str, backup: str) -> str:
    if not (jsonc.get(text, (KEY, "command"), str) or "").startswith(MARK):
        return text
    if not (theirs := _theirs(text)):
        return jsonc.remove(text, (KEY,))
    if jsonc.get(text, REFRESH, object) == REFRESH_SECONDS and not jsonc.get(backup, REFRESH, object):
        text = jsonc.remove(text, REFRESH)
    return jsonc.put(text, (KEY, "command"), theirs)
