"""Draws the effect that the scene names."""

from collections.abc import Mapping

from PySide6.QtCore import QObject

from deskling.core.places import Box
from deskling.core.views import Scene
from deskling.surfaces.desktop.pet import PetWindow
from deskling.surfaces.desktop.reels import Reels
from deskling.system.desk import Desk


class Effects(QObject):
    def __init__(self, pets: Mapping[str, PetWindow], reels: Reels, desk: Desk) -> None:
        super().__init__()

    def present(self, scene: Scene, avoid: list[Box]) -> None:
        pass
