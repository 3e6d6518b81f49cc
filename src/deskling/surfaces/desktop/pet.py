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

from deskling.core.companion.keep import Drop
from deskling.core.looks import Look, Pose
from deskling.core.settings import Settings
from deskling.core.shake import Shake
from deskling.core.views import BLINK_MS, Outline, PetView
from deskling.core.world import BUDDY
from deskling.surfaces.desktop import nameplate, trinkets
from deskling.surfaces.desktop.floating import Floating, on_x11, rounded
from deskling.surfaces.desktop.reels import BADGE_SHARE, Reel, Reels, outline
from deskling.surfaces.desktop.theme import Theme
from deskling.system.desk import Desk, Rect

NARROWEST = 112
CHEER_MS = 1500
FULL_GAZE_AT = 160  # pixels between pet and pointer


class PetWindow(Floating):
    double_clicked = Signal()
    menu_wanted = Signal(QPoint)
    shaken = Signal()
    loot_clicked = Signal(str)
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
        self.gait: Pose | None = None  # while it travels
        self._turned = False  # to face right
        self._cheering = False
        self._ground: tuple[Drop, ...] = ()
        self._trinkets: list[tuple[str, str, QRect]] = []
        self._shake = Shake()
        self._dark = False  # the half of a blink in which the badge fades
        self._blinker = QTimer(self, interval=BLINK_MS)
        self._blinker.timeout.connect(self._blink)
        self.picked_up.connect(self.refresh)
        self.dropped.connect(self.refresh)

    def present(self, view: PetView, whole: Outline, theme: Theme) -> None:
        self.view, self._settings, self.theme = view, whole.settings, theme
        self._ground = whole.companion.ground if view.id == BUDDY and not view.slot else ()
        self.refresh()

    def travel(self, gait: Pose | None, rightwards: float) -> None:
        turned = gait is not None and (rightwards > 0 if abs(rightwards) > 0.5 else self._turned)
        if (gait, turned) != (self.gait, self._turned):
            self.gait, self._turned = gait, turned
            self.refresh()

    def cheer(self, on: bool = True) -> None:
        self._cheering = on
        self.refresh()
        if on:
            QTimer.singleShot(CHEER_MS, self, lambda: self.cheer(False))

    def refresh(self) -> None:
        view, side, ratio = self.view, self._settings.size, self.devicePixelRatioF()
        pixels = round(side * ratio)
        self._badge = view.badge and self._reels.badge(view.badge, round(pixels * BADGE_SHARE))
        drawn = (
            view,
            side,
            ratio,
            self.theme,
            self.composited,
            self._badge is None,
            self._settings,
            self._ground,
            self._turned,
        )
        pose = self.gait or ("celebrate" if self._cheering else view.pose)
        wanted = (view.look, "dragged" if self.dragging and view.pose != "dizzy" else pose, pixels)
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
            area = self._fixed_outline + self._facing().map(body.translated(self._body.topLeft()))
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
        self._trinkets = trinkets.laid_out(self._body, self._ground, self.view.mode)
        for name, _, place in self._trinkets:
            shape = outline(trinkets.picture(name, round(place.width() * ratio)), place.width())
            self._fixed_outline += shape.translated(place.topLeft())

    def _facing(self) -> QTransform:
        return QTransform(-1, 0, 0, 1, self.width(), 0) if self._turned else QTransform()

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
                self._timer.start(frame.ms * (2 if self._settings.low_power else 1))
            if masked:
                body = self._reel.outline(frame.cell, self._body.width())
        if masked:
            self.setMask(self._fixed_outline + self._facing().map(body.translated(self._body.topLeft())))
        self.update(self._body)

    @property
    def watches_pointer(self) -> bool:
        return (
            bool(self._reel and self._reel.clip.gaze)
            and self.isVisible()
            and self._settings.preset != "still"
            and not self._settings.low_power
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
                painter.setTransform(self._facing())
                cell = reel.clip.frames[self._frame].cell
                painter.drawPixmap(self._body, reel.sheet, reel.cell(cell))
                if reel.clip.gaze:
                    painter.drawPixmap(self._body.translated(self._gaze), reel.sheet, reel.cell(cell, row=1))
                painter.resetTransform()
            for name, _, place in self._trinkets:
                painter.drawPixmap(
                    place, trinkets.picture(name, round(place.width() * self.devicePixelRatioF()))
                )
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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        if left and (drop := next((id for _, id, place in self._trinkets if place.contains(at)), "")):
            self.loot_clicked.emit(drop)
        else:
            super().mousePressEvent(event)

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
