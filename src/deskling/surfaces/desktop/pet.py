"""One pet's window. It draws only when its picture changes."""

import math
import time
from typing import Any

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QRegion,
    QShowEvent,
    QTransform,
)

from deskling.core.looks import Look, Pose
from deskling.core.settings import Settings
from deskling.core.shake import Shake
from deskling.core.views import BLINK_MS, PetView
from deskling.surfaces.desktop import nameplate
from deskling.surfaces.desktop.floating import Floating, on_x11, rounded
from deskling.surfaces.desktop.reels import BADGE_SHARE, Reel, Reels, outline
from deskling.surfaces.desktop.theme import Theme
from deskling.system.desk import Desk, Rect

NARROWEST = 112
FULL_GAZE_AT = 160  # pixels between pet and pointer


class PetWindow(Floating):
    double_clicked = Signal()
    menu_wanted = Signal(QPoint)
    shaken = Signal()
    movable = True

    def __init__(self, view: PetView, reels: Reels, desk: Desk) -> None:
        super().__init__("Deskling pet")
        self.view = view
        self._reels, self._desk = reels, desk
        self._settings = Settings()
        self._drawn: object = None
        self._reel: Reel | None = None
        self._playing: tuple[Look, Pose, int] | None = None
        self._frame = 0
        self._gaze = QPoint()
        self._badge: QPixmap | None = None
        self._plate = QPixmap()
        self._fixed_outline = QRegion()
        self._body = QRect()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        self._shake = Shake()
        self._dark = False  # the half of a blink in which the badge fades
        self._blinker = QTimer(self, interval=BLINK_MS)
        self._blinker.timeout.connect(self._blink)
        self.picked_up.connect(self.refresh)
        self.dropped.connect(self.refresh)

    def present(self, view: PetView, settings: Settings, theme: Theme) -> None:
        self.view, self._settings, self.theme = view, settings, theme
        self.refresh()

    def refresh(self) -> None:
        view, side, ratio = self.view, self._settings.size, self.devicePixelRatioF()
        pixels = round(side * ratio)
        self._badge = view.badge and self._reels.badge(view.badge, round(pixels * BADGE_SHARE))
        drawn = (view, side, ratio, self.theme, self.composited, self._badge is None, self._settings.preset)
        wanted = (view.look, "dragged" if self.dragging and view.pose != "dizzy" else view.pose, pixels)
        changed = drawn != self._drawn
        if changed:
            self._drawn = drawn
            self._lay_out(side, ratio)
        # Until there is a picture of the new pose the old one plays on, under the new badge.
        settled = wanted == self._playing and self._reel and self._reel.whole
        if not settled and (reel := self._reels.reel(*wanted)):
            if self._playing is None or self._playing[::2] != wanted[::2]:
                self._reels.prepare(view.look, pixels)
            self._reel, self._playing, self._frame, changed = reel, wanted, 0, True
        if changed:
            self._limit_clicks()
            self._show_frame()
            self.update()

    def _limit_clicks(self) -> None:
        """macOS and Windows pass clicks through transparent pixels by themselves."""
        if not on_x11():
            return
        area = QRegion(self.rect())  # with no compositor, each frame's mask limits them
        if self.composited:
            self.clearMask()
            body = self._reel.reach(self._body.width()) if self._reel else QRegion()
            area = self._fixed_outline + body.translated(self._body.topLeft())
        ratio, window = self.devicePixelRatioF(), self.winId()
        rects: Any = QTransform.fromScale(ratio, ratio).map(area)  # iterable, whatever its stubs say
        self._desk.limit_clicks(window, [Rect(r.x(), r.y(), r.width(), r.height()) for r in rects])

    def _lay_out(self, side: int, ratio: float) -> None:
        width = max(NARROWEST, side + 28)
        self.setFixedSize(width, side + nameplate.HEIGHT)
        self.setAccessibleName(f"{self.view.title}: {self.view.status}")
        self._body = QRect((width - side) // 2, 0, side, side)
        self._plate, plate = nameplate.draw(self.view, self.theme, width, ratio)
        self._fixed_outline = rounded(plate.translated(0, side), nameplate.RADIUS)
        if self._badge:
            corner = self._badge_rect
            self._fixed_outline += outline(self._badge, corner.width()).translated(corner.topLeft())

    @property
    def _badge_rect(self) -> QRect:
        side = round(self._body.width() * BADGE_SHARE)
        return QRect(self._body.right() + 1 - side, 0, side, side)

    def _advance(self) -> None:
        assert self._reel
        self._frame = (self._frame + 1) % len(self._reel.clip.frames)
        self._show_frame()

    def _blink(self) -> None:
        self._dark = not self._dark
        self.update(self._badge_rect)

    def _show_frame(self) -> None:
        self._timer.stop()
        if not (self.view.blinks and self.isVisible()):
            self._blinker.stop()
            self._dark = False
        elif not self._blinker.isActive():
            self._blinker.start()
        body = QRegion()
        masked = on_x11() and not self.composited  # or what is transparent would be black
        if self._reel:
            moving = self._settings.preset != "still" and len(self._reel.clip.frames) > 1
            self._frame = self._frame if moving else 0
            frame = self._reel.clip.frames[self._frame]
            if moving and self.isVisible():
                self._timer.start(frame.ms)
            if masked:
                body = self._reel.outline(frame.cell, self._body.width())
        if masked:
            self.setMask(self._fixed_outline + body.translated(self._body.topLeft()))
        self.update(self._body)

    @property
    def watches_pointer(self) -> bool:
        return (
            bool(self._reel and self._reel.clip.gaze)
            and self.isVisible()
            and self._settings.preset != "still"
        )

    def look_at(self, pointer: QPoint) -> None:
        assert self._reel
        away = pointer - (self.pos() + self._body.center())
        reach = self._reel.clip.gaze * self._body.width() / max(math.hypot(away.x(), away.y()), FULL_GAZE_AT)
        if (gaze := away * reach) != self._gaze:
            self._gaze = gaze
            self.update(self._body)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if reel := self._reel:
                cell = reel.clip.frames[self._frame].cell
                painter.drawPixmap(self._body, reel.sheet, reel.cell(cell))
                if reel.clip.gaze:
                    painter.drawPixmap(self._body.translated(self._gaze), reel.sheet, reel.cell(cell, row=1))
            if self._badge:
                # With no compositor what is faint comes out dark, which blinks as well.
                painter.setOpacity(0.25 if self._dark else 1)
                painter.drawPixmap(self._badge_rect, self._badge)
                painter.setOpacity(1)
            if event.rect().bottom() > self._body.bottom():
                painter.drawPixmap(0, self._body.height(), self._plate)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_frame()
        # The desk has a connection of its own, on which a window that was only just made is not yet known.
        QTimer.singleShot(100, self, self._limit_clicks)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._blinker.stop()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        at = event.globalPosition()
        if self.dragging and self._shake.moved(at.x(), at.y(), time.monotonic()):
            self.shaken.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.double_clicked.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())
