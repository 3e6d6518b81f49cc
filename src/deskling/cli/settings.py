"""`deskling config`."""

import json
import sys
import tomllib
from typing import Any

from msgspec.structs import asdict

from deskling import config
from deskling.core.settings import Settings
from deskling.home import Home


def configure(home: Home, key: str | None, value: str | None) -> None:
    if key is not None and value is not None:
        config.change(home.config, key, _typed(value))
    settings, warnings = config.load(home.config)
    for warning in warnings:
        print(warning, file=sys.stderr)
    if key is None:
        print(f"# {home.config}")
        for name in config.FIELDS:
            print(f"\n# {config.description(name)}\n{name} = {_toml(getattr(settings, name))}")
    else:
        config.check(key, getattr(settings, key, None))
        print(f"{key} = {_toml(getattr(settings, key))}")


def _typed(value: str) -> Any:
    """As in the file, except that a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return value


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def reference() -> str:
    """The table in docs/settings.md."""
    rows = (
        f"| `{key}` | `{_toml(default)}` | {config.expected(key)} | {config.description(key)} |"
        for key, default in asdict(Settings()).items()
    )
    return "\n".join(["| Key | Default | Takes | Meaning |", "|---|---|---|---|", *rows])
