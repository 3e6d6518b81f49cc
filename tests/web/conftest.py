import pytest
from playwright.sync_api import expect

from tests.rig.browser import chromium
from tests.rig.page import link

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """One cache for all tests, since baking is slow."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, no other test can start an event loop."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, hub, clips):
    """Opens an address, by default a new link, in a browser that has never been here."""
    hub.home.cache.symlink_to(clips)
    contexts, faults = [], []

    def opened(address=None, prepare=lambda page: None, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        prepare(page)
        if address is None:
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.goto(address or link(hub))
        if address is None:
            expect(page.locator(".pet").first).to_be_visible()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit):
    return visit()
