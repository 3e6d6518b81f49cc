"""The web page in real Chromium."""

from tests.rig.hub import payload


def link(hub, host=""):
    status, made = hub.http("POST", "/v1/browsers/link", {"host": host})
    assert status == 200, made
    return f"http://127.0.0.1:{hub.port}/#ticket={made['ticket']}"


def key(hub, host=""):
    ticket = link(hub, host).partition("=")[2]
    return hub.http("POST", "/sign-in", {"ticket": ticket}, {"Authorization": ""})[1]["key"]


def request(tool, session="s1", **given):
    return payload("PermissionRequest", session, tool_name=tool, tool_input=given)


def question(text, *labels, several=False):
    options = [{"label": label, "description": ""} for label in labels]
    return {"question": text, "header": "Choice", "options": options, "multiSelect": several}


def press(page, name):
    """Playwright waits while a button says that it is disabled, as those of a new card do."""
    page.get_by_role("button", name=name, exact=True).first.click()


def go(page, view):
    page.locator(f'nav a[href="#{view}"]').click()


def say(page, text):
    page.fill("#chat-input", text)
    page.press("#chat-input", "Enter")
