"""Signs browsers in and out."""

import sys
import webbrowser

import msgspec
import segno

from deskling import client, processes
from deskling.core.text import count, duration, one_line
from deskling.home import Home
from deskling.system import display


def invite(home: Home, host: str, opening: bool) -> None:
    """Without `opening`, the link is all that goes to standard output."""
    host = one_line(host, 300).lower().removeprefix("https://").rstrip("/")
    processes.ensure_hub(home)
    made = msgspec.json.decode(client.call(home, "/v1/browsers/link", {"host": host}))
    origin = f"https://{host}" if host else f"http://127.0.0.1:{int(home.port.read_text())}"
    # A browser sends no fragment, so the ticket reaches no proxy's log.
    link = f"{origin}/#ticket={made['ticket']}"
    if host and opening:
        segno.make_qr(link).terminal(compact=True, border=2)
    print(link, flush=True)
    print(f"This link signs one browser in, within {duration(made['seconds'])}.", file=sys.stderr)
    if opening and not host and display.has_display():
        webbrowser.open(link)


def sign_out(home: Home) -> None:
    processes.ensure_hub(home)
    ended = msgspec.json.decode(client.call(home, "/v1/browsers/sign-out", {}))["ended"]
    print(f"Signed {count(ended, 'browser')} out.")
