"""`/v1/line`: the status line, drawn here so that the installed command only has to relay it."""

import time

from aiohttp import web

from deskling import agents
from deskling.agents.protocol import Delivery
from deskling.art import portrait
from deskling.art.status_line import for_tmux, status_line
from deskling.core.views import HINT_SECONDS
from deskling.errors import DesklingError
from deskling.hub import intake
from deskling.hub.hub import Hub


async def serve(hub: Hub, request: web.Request) -> web.Response:
    """An agent posts what it gives its status line, which also tells how much context is left."""
    own, body = "", await request.read()
    if "agent" in request.query and body.strip():
        heard = agents.find(request.query["agent"]).hear(Delivery(body, event="StatusLine"))
        if heard:
            intake.take(hub, heard)
            own = heard.origin.key
    session = hub.world.sessions.get(own)
    line = status_line(hub.scene, own, hint=bool(session and time.time() - session.began < HINT_SECONDS))
    match request.query.get("style", "ansi"):
        case "ansi":
            return web.Response(text=portrait.ansi([line]) + "\n")
        case "plain":
            return web.Response(text=portrait.plain([line]) + "\n")
        case "tmux":
            return web.Response(text=for_tmux(line) + "\n")
    raise DesklingError("`style` is one of ansi, plain and tmux.")
