"""What a host page's plugin may see and do."""

from aiohttp import web

from deskling.hub.hub import Hub


def routes(hub: Hub) -> list[web.RouteDef]:
    return []
