"""Plays one WAV file on Windows. It is a process because a thread that is in PlaySound can't be stopped."""

import sys

if sys.platform == "win32" and __name__ == "__main__":
    import winsound

    winsound.PlaySound(sys.argv[1], winsound.SND_FILENAME | winsound.SND_NODEFAULT)
