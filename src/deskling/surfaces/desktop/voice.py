"""Says aloud what the pets say."""

from PySide6.QtCore import QObject

from deskling.core.views import Scene
from deskling.home import Home


class Voice(QObject):
    def __init__(self, home: Home) -> None:
        super().__init__()

    def present(self, scene: Scene) -> None:
        pass

    def say(self, text: str, mood: str = "talk", pet: str = "buddy") -> None:
        pass
