"""Starts Qt, or says why it can't."""

import os
import signal
import socket
import sys
from typing import Any

from deskling import processes
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.system import display

READY = "The pets are on the desktop."


def run(home: Home) -> None:
    os.environ.update(display.qt_environment())
    with processes.only_one(home, "desktop"):
        os.chdir(home.data)
        try:
            from PySide6.QtCore import QSocketNotifier, qInstallMessageHandler
            from PySide6.QtWidgets import QApplication
        except ImportError as error:
            raise DesklingError(_why_not(str(error))) from error
        qInstallMessageHandler(_starting)
        app = QApplication(["deskling"])
        qInstallMessageHandler(None)
        app.setQuitOnLastWindowClosed(False)
        app.setStyle("Fusion")

        from deskling.surfaces.desktop.stage import Stage

        # Python runs a signal's handler only when Qt next calls into it, so a signal wakes Qt too.
        bell, ear = socket.socketpair()
        bell.setblocking(False)
        signal.set_wakeup_fd(bell.fileno())
        QSocketNotifier(ear.fileno(), QSocketNotifier.Type.Read, app).activated.connect(lambda: ear.recv(16))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: app.exit())

        stage = Stage(home)
        stage.start()
        print(READY, flush=True)
        app.exec()
        stage.close()


def _starting(kind: Any, context: Any, message: str) -> None:
    if kind.name == "QtFatalMsg":  # Qt would abort now
        print(_why_not(message), file=sys.stderr, flush=True)
        os._exit(1)


def _why_not(qt_says: str) -> str:
    return f"The desktop pets can't start. {display.qt_problem() or qt_says}"
