"""The route that agents' hooks call. It stays open while their request can be answered."""

import asyncio
import secrets
from contextlib import suppress

from aiohttp import web

from deskling import agents
from deskling.agents.protocol import Delivery, Heard
from deskling.core.events import HookClosed
from deskling.hub import buddy, intake
from deskling.hub.access import refusal
from deskling.hub.hub import Hub

STILL_HOLDING = b"HTTP/1.1 102 Processing\r\n\r\n"
HEARTBEAT = 1.0


async def hook(hub: Hub, request: web.Request) -> web.Response:
    name = request.match_info["agent"]
    if name not in agents.NAMES:
        return refusal(404, f"No such agent. Deskling knows: {', '.join(agents.NAMES)}.")
    id = secrets.token_hex(8)
    delivery = Delivery(await request.read(), id, request.query.get("event", ""), _environment(request))
    if heard := agents.find(name).hear(delivery):
        intake.take(hub, heard)
        if reply := await _reply(hub, request, heard, id):
            return web.Response(body=reply, content_type="application/json")
    return web.Response(status=204)


async def _reply(hub: Hub, request: web.Request, heard: Heard, id: str) -> bytes | None:
    if heard.order:
        return await _wait(request, asyncio.create_task(buddy.answer(hub, heard)))
    if heard.ask and (hold := hub.hold(id, heard.ask)):
        try:
            return await _wait(request, hold)
        finally:
            if not hold.done():
                hub.apply(HookClosed(heard.origin.key, id))
    return buddy.overhear(hub, heard)


async def _wait(request: web.Request, hold: asyncio.Future[bytes | None]) -> bytes | None:
    # Only our relay is told: many HTTP clients take an interim response for the final one.
    relay = "Deskling-Relay" in request.headers
    while not hold.done():
        if relay and request.transport:
            request.transport.write(STILL_HOLDING)
        await asyncio.wait([hold], timeout=HEARTBEAT if relay else None)
    return hold.result()


def _environment(request: web.Request) -> dict[str, str]:
    environment = {}
    for header in request.headers.getall("Deskling-Env", ()):
        name, _, value = header.partition("=")
        with suppress(ValueError):
            environment[name] = bytes.fromhex(value).decode(errors="replace").replace("\0", "")
    return environment
