"""The chat input that slides out by the buddy."""

from collections.abc import Mapping

from PySide6.QtCore import QObject

from deskling.core.places import Box
from deskling.core.views import Scene
from deskling.home import Home
from deskling.surfaces.desktop.floor import Floor
from deskling.surfaces.desktop.pet import PetWindow
from deskling.surfaces.desktop.theme import Theme
from deskling.surfaces.desktop.voice import Voice
from deskling.system.desk import Desk


class Chat(QObject):
    def __init__(
        self, home: Home, pets: Mapping[str, PetWindow], floor: Floor, desk: Desk, voice: Voice
    ) -> None:
        super().__init__()

    def present(self, scene: Scene, theme: Theme, avoid: list[Box]) -> None:
        pass

    def open(self) -> None:
        pass
