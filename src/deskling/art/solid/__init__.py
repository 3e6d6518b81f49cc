"""The 3D figures. The hub imports this file, so it loads nothing that draws."""

from pathlib import Path


def figure_names() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in Path(__file__).with_name("figures").glob("[!_]*.py")))
