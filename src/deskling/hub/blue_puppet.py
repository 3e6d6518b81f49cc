"""Blue Puppet's `/state` routes. They need no token, so they only ever see and change their own sessions."""

import secrets

from aiohttp import web

from deskling import agents
from deskling.agents.protocol import Delivery
from deskling.core.session import Session
from deskling.hub.access import json_response, refusal
from deskling.hub.ears import Ears
from deskling.hub.hub import Hub

STATES = {"needs_you": "question", "background": "sneaky"}
REACTIONS = {"wince": "error", "happy": "happy"}
OFF = "These routes are switched off by the `blue_puppet` setting."


async def post_state(hub: Hub, ears: Ears, request: web.Request) -> web.Response:
    if not hub.world.settings.blue_puppet:
        return refusal(404, OFF)
    delivery = Delivery(await request.read(), secrets.token_hex(8), public=True)
    ears.hear(agents.FIRST, delivery)
    return json_response({})


async def get_state(hub: Hub, request: web.Request) -> web.Response:
    if not hub.world.settings.blue_puppet:
        return refusal(404, OFF)
    sessions = hub.world.sessions.values()
    return json_response({"states": {s.origin.id: _name(s) for s in sessions if s.origin.public}})


def _name(s: Session) -> str:
    if s.state == "working" and s.reaction:
        return REACTIONS.get(s.reaction.name, s.state)
    return STATES.get(s.state, s.state)
