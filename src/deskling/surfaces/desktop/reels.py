"""Baked clips as pixmaps. What is not baked yet is ordered from a short-lived child process."""

import logging
import sys
from pathlib import Path
from typing import get_args

import msgspec
from PySide6.QtCore import QObject, QProcess, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QBitmap, QImage, QPainter, QPixmap, QRegion

from deskling.art.clips import Clip, badge_path, load_clip, sheet_path
from deskling.core.looks import Badge, Look, Pose

log = logging.getLogger(__name__)
LARGEST = 1024
BADGE_SHARE = 0.3  # of a pet's side
BAKER_LINGERS_MS = 1500
LIKELY: tuple[Pose, ...] = ("thinking", "working", "needs_you", "celebrate", "done", "idle", "error")


def outline(picture: QPixmap, side: int, composited: bool) -> QRegion:
    """Where a picture is, at `side` pixels. With no compositor only solid pixels can be shown."""
    image = picture.toImage().scaled(side, side, mode=Qt.TransformationMode.SmoothTransformation)
    image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(1)
    for _ in range(4 if composited else 0):
        faint = image.copy()
        with QPainter(image) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Plus)
            painter.drawImage(0, 0, faint)
    return QRegion(QBitmap.fromImage(image.createAlphaMask()))


class Reel:
    """A clip that is on show."""

    def __init__(self, clip: Clip, sheet: QPixmap) -> None:
        self.clip, self.sheet = clip, sheet
        self._outlines: dict[tuple[int, int, bool], QRegion] = {}

    def cell(self, index: int, row: int = 0) -> QRect:
        size = self.clip.size
        return QRect(index * size, row * size, size, size)

    def outline(self, index: int, side: int, composited: bool) -> QRegion:
        key = (index, side, composited)
        if key not in self._outlines:
            self._outlines[key] = outline(self.sheet.copy(self.cell(index)), side, composited)
        return self._outlines[key]


def _pixmap(path: Path) -> QPixmap:
    # Through QImage, so that Qt's own cache does not keep a sheet that is no longer shown.
    return QPixmap.fromImage(QImage(str(path)))


class Reels(QObject):
    baked = Signal()

    def __init__(self, cache: Path) -> None:
        super().__init__()
        self._cache = cache / "clips"
        self._orders: list[bytes] = []
        self._baking: bytes | None = None
        self._failed: set[bytes] = set()
        self._badges: dict[tuple[Badge, int], QPixmap] = {}
        self._baker = QProcess(self)
        self._baker.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self._baker.readyReadStandardOutput.connect(self._delivered)
        self._baker.finished.connect(self._baker_left)
        self._dismissed = False
        self._linger = QTimer(self, singleShot=True, interval=BAKER_LINGERS_MS)
        self._linger.timeout.connect(self._dismiss)

    def reel(self, look: Look, pose: Pose, size: int) -> Reel | None:
        size = min(size, LARGEST)
        if clip := load_clip(self._cache, look, pose, size):
            return Reel(clip, _pixmap(sheet_path(self._cache, look, pose, size)))
        self._order({"look": look, "pose": pose, "size": size}, urgent=True)
        return None

    def badge(self, badge: Badge, size: int) -> QPixmap | None:
        size = max(size, 32)
        if (badge, size) not in self._badges:
            picture = _pixmap(badge_path(self._cache, badge, size))
            if picture.isNull():
                self._order({"badge": badge, "size": size}, urgent=True)
                return None
            self._badges[badge, size] = picture
        return self._badges[badge, size]

    def prepare(self, look: Look, size: int) -> None:
        """Bake ahead what this look is about to need, so that a change of state shows at once."""
        for badge in get_args(Badge):
            self.badge(badge, round(size * BADGE_SHARE))
        size = min(size, LARGEST)
        for pose in LIKELY:
            if not sheet_path(self._cache, look, pose, size).exists():
                self._order({"look": look, "pose": pose, "size": size}, urgent=False)

    def _order(self, job: dict[str, object], urgent: bool) -> None:
        order = msgspec.json.encode(job) + b"\n"
        if order == self._baking or order in self._failed or (order in self._orders and not urgent):
            return
        others = [other for other in self._orders if other != order]
        self._orders = [order, *others] if urgent else [*others, order]
        self._next()

    def _next(self) -> None:
        if self._baking or self._dismissed:
            return
        if not self._orders:
            self._linger.start()
            return
        self._linger.stop()
        if self._baker.state() == QProcess.ProcessState.NotRunning:
            self._baker.start(sys.executable, ["-P", "-m", "deskling.art.bake", str(self._cache)])
        self._baking = self._orders.pop(0)
        self._baker.write(self._baking)

    def _delivered(self) -> None:
        if self._baker.canReadLine():
            self._done(bytes(self._baker.readLine().data()).decode(errors="replace").strip())

    def _baker_left(self) -> None:
        self._dismissed = False
        self._done("the baker ended")

    def _done(self, answer: str) -> None:
        if self._baking and answer != "ok":
            log.warning("%s could not be drawn: %s", self._baking.decode().strip(), answer)
            self._failed.add(self._baking)
        self._baking = None
        self.baked.emit()
        self._next()

    def _dismiss(self) -> None:
        if self._baker.state() != QProcess.ProcessState.NotRunning:
            self._dismissed = True
            self._baker.closeWriteChannel()

    def close(self) -> None:
        self._baker.blockSignals(True)
        self._baker.kill()
        self._baker.waitForFinished(1000)
