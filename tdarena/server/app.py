"""The web application: every route, behind the guards."""

import contextlib
from collections.abc import AsyncIterator

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from tdarena.server.errors import HttpError
from tdarena.server.guards import Guards
from tdarena.server.routes import api, entrant, matches, organiser, visitor
from tdarena.server.routing import Endpoint
from tdarena.server.service import Service
from tdarena.server.visits import Visit

_ROUTES = (*api.ROUTES, *entrant.ROUTES, *matches.ROUTES, *organiser.ROUTES, *visitor.ROUTES)
ENDPOINTS = [*(endpoint for routes in _ROUTES for endpoint in routes.endpoints), visitor.SITE]


def application(service: Service) -> ASGIApp:
    def route(endpoint: Endpoint) -> Route:
        async def answer(request: Request) -> Response:
            return await endpoint.answer(Visit(request, service))

        return Route(endpoint.path, answer, methods=[endpoint.method])

    async def unknown(request: Request, _: Exception) -> Response:
        return Visit(request, service).refusal(HttpError(404, "There is no such request."))

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        service.stop_reading()

    routes, handlers = list(map(route, ENDPOINTS)), {HTTPException: unknown}
    app = Starlette(routes=routes, exception_handlers=handlers, lifespan=lifespan)
    return Guards(app, service.address)
