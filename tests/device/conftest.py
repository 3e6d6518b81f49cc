import contextlib

import pytest

from tests.rig.gadgets import Nearby, Plugged


@pytest.fixture
def gadget(tmp_path, monkeypatch):
    """Makes a simulated device: `gadget("usb")`, or `gadget(MTU)` for Bluetooth."""
    with contextlib.ExitStack() as stack:

        def make(kind, **options):
            made = (
                Plugged(tmp_path / "tty", **options)
                if kind == "usb"
                else Nearby(monkeypatch, kind, **options)
            )
            return stack.enter_context(contextlib.closing(made))

        yield make
