"""The system's Chromium, driven by Playwright."""

import contextlib
import shutil

from tests.rig.needs import need


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    need("chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
