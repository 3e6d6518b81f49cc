"""A link's ticket becomes a browser's key."""

from aiohttp import web
from msgspec import Struct

from deskling.hub.access import json_response, refusal, visitor_of
from deskling.hub.browsers import TICKET_SECONDS, Browsers
from deskling.hub.stream import decode

LARGEST_TICKET = 1024  # anyone may post one


class _Link(Struct):
    host: str = ""


class _Ticket(Struct):
    ticket: str


def routes(browsers: Browsers) -> list[web.RouteDef]:
    async def link(request: web.Request) -> web.Response:
        ticket = browsers.ticket(decode(await request.read(), _Link).host)
        return json_response({"ticket": ticket, "seconds": TICKET_SECONDS})

    async def sign_in(request: web.Request) -> web.Response:
        if not 0 < (request.content_length or 0) <= LARGEST_TICKET:
            return refusal(400, "Send the ticket of a link from `deskling web`.")
        if key := browsers.exchange(decode(await request.read(), _Ticket).ticket):
            return json_response({"key": key})
        return refusal(401, "This link has been used or has expired. Run `deskling web` for a new one.")

    async def check(request: web.Request) -> web.Response:
        """A browser is not told why a WebSocket failed, so it asks here."""
        return json_response({"ok": True})

    async def sign_out(request: web.Request) -> web.Response:
        if visitor := visitor_of(request):
            browsers.sign_out(visitor.key)
        return json_response({"ok": True})

    async def sign_out_all(request: web.Request) -> web.Response:
        return json_response({"ended": browsers.sign_out_all()})

    return [
        web.post("/v1/browsers/link", link),
        web.post("/v1/browsers/sign-out", sign_out_all),
        web.post("/sign-in", sign_in),
        web.get("/v1/page/key", check),
        web.delete("/v1/page/key", sign_out),
    ]
