"""A terminal program with two windows: the first holds one tab, the second two. Prints `pid window` a tab."""

import os
import pty
import subprocess
import sys

from Xlib import X
from Xlib.display import Display

display = Display()
for tabs in (1, 2):
    window = display.screen().root.create_window(0, 0, 200, 200, 0, X.CopyFromParent)
    window.map()
    display.sync()
    for _ in range(tabs):
        hint = {"WINDOWID": str(window.id)} if "--windowid" in sys.argv else {}
        _, tty = pty.openpty()
        tab = subprocess.Popen(["setsid", "--ctty", "cat"], stdin=tty, stdout=tty, env={**os.environ, **hint})
        print(tab.pid, window.id, flush=True)
while True:
    display.next_event()
