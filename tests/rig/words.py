"""Every key that the catalogues need. `python -m tests.rig.words LANG` prints those that one lacks."""

import ast
import json
import re
import string
import sys
from functools import cache
from pathlib import Path

import deskling
from deskling.core.schema import entries
from deskling.talk import languages

SOURCE = Path(deskling.__file__).parent
WRAPPERS = ("tr", "marked", "phrase")
IN_SCRIPT = re.compile(r'\b(?:tr|marked)\(\s*("(?:[^"\\\n]|\\.)*")')


def wrapped(source):
    """The first argument of each call that names a key."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and node.args:
            if getattr(node.func, "id", getattr(node.func, "attr", "")) in WRAPPERS:
                yield node.args[0]


def in_python(source):
    for first in wrapped(source):
        assert not isinstance(first, ast.JoinedStr | ast.BinOp), f"not a whole literal: {ast.unparse(first)}"
        for choice in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
            if isinstance(choice, ast.Constant):
                yield choice.value


def in_script(source):
    return map(json.loads, IN_SCRIPT.findall(source))


@cache
def keys():
    """Each with the first file that uses it."""
    found = {}
    for folder, pattern, read in ((SOURCE, "*.py", in_python), (SOURCE / "surfaces/web", "*.js", in_script)):
        for path in sorted(folder.rglob(pattern)):
            for key in read(path.read_text(encoding="utf-8")):
                found.setdefault(key, path.relative_to(SOURCE).as_posix())
    for entry in entries().values():
        for key in (entry.title, entry.description):
            found.setdefault(key, "core/settings.py")
    return found


def blanks(text):
    return {field[1:] for field in string.Formatter().parse(text) if field[1] is not None}


def missing(language):
    return {key: file for key, file in keys().items() if not languages.catalogue(language).get(key)}


def pseudo(disguise):
    """A catalogue in which `disguise` has been applied to all the words, and to no blank."""

    def disguised(key):
        parts = re.split(r"(\{\w+\})", key.rpartition("|")[2])
        return "".join(part if index % 2 else disguise(part) for index, part in enumerate(parts))

    return {key: disguised(key) for key in keys()}


if __name__ == "__main__":
    if len(sys.argv) != 2 or not (languages.FOLDER / f"{sys.argv[1]}.json").exists():
        sys.exit(f"Name one of: {', '.join(sorted(path.stem for path in languages.FOLDER.glob('*.json')))}.")
    sys.stdout.buffer.write(json.dumps(missing(sys.argv[1]), ensure_ascii=False, indent=1).encode() + b"\n")
