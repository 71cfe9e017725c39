"""The viewer's routes. A training port and `replan view` differ in which routes exist, not in a flag."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from replan.core.baselines import baseline_names, baseline_plan
from replan.core.errors import ReplanError, UnknownNameError, shown
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.plans import MAX_PLAN_CHARS
from replan.serve.viewer.catalogue import Catalogue, world_info
from replan.serve.viewer.judging import graded
from replan.serve.viewer.live import Live
from replan.serve.viewer.maps import read_map
from replan.serve.viewer.models import Site
from replan.serve.viewer.play import Players

BUNDLE = Path(os.environ.get("REPLAN_BUNDLE") or Path(__file__).with_name("static"))

_COMPRESSED = [Middleware(GZipMiddleware, compresslevel=1)]


def mount_viewer(
    app: Starlette,
    pack: Pack,
    options: EpisodeOptions,
    *,
    live: Live | None = None,
    map_path: Path | None = None,
) -> None:
    """Add `/viewer/` and `/api/` to a training server: metered episodes only, and with `live` others' too."""
    catalogue = Catalogue([pack])
    site = Site(worlds=[world_info(pack, [])], watch=live is not None, map=map_path is not None)
    routes = _public_routes(site, catalogue, map_path)
    if live:
        routes += [_get("/live", live.rows), _get("/live/{episode_id}", live.page)]
    api = Mount("/api", routes=routes, middleware=_COMPRESSED)
    app.router.routes += [
        api,
        Route("/viewer", lambda _: RedirectResponse("viewer/"), include_in_schema=False),
        Route("/favicon.ico", lambda _: RedirectResponse("viewer/logo.svg"), include_in_schema=False),
        Mount("/viewer", routes=_page_routes(api, Players(catalogue, options, live))),
    ]


def study_app(
    packs: Sequence[Pack],
    *,
    board: Callable[[str], object | None] | None = None,
    map_path: Path | None = None,
) -> Starlette:
    """The app of `replan view`, which hides nothing. `board` gives the documents under `api/board/`."""
    catalogue = Catalogue(packs)
    worlds = [world_info(pack, list(baseline_names(pack.world))) for pack in packs]
    site = Site(worlds=worlds, free=True, board=board is not None, map=map_path is not None)

    def plan(world: str, name: str, task_id: str) -> object:
        return baseline_plan(catalogue.task(world, task_id), name)

    async def check(request: Request) -> Response:
        text = (await request.body()).decode(errors="replace")
        return _answer(lambda: graded(catalogue.task(**request.path_params), text))

    routes = [
        *_public_routes(site, catalogue, map_path),
        _get("/plan/{world}/{name}/{task_id:path}", plan),
        Route("/check/{world}/{task_id:path}", check, methods=["POST"], max_body_size=4 * MAX_PLAN_CHARS),
    ]
    if board:
        routes.append(_get("/board/{path:path}", functools.partial(_board_document, board)))
    players = Players(catalogue, EpisodeOptions(), None)
    return Starlette(routes=_page_routes(Mount("/api", routes=routes), players))


def _public_routes(site: Site, catalogue: Catalogue, map_path: Path | None) -> list[BaseRoute]:
    routes: list[BaseRoute] = [
        _get("/site.json", lambda: site),
        _get("/tasks/{world}", functools.cache(catalogue.rows)),
        _get("/task/{world}/{task_id:path}", catalogue.page),
    ]
    if map_path:
        geojson = read_map(map_path)
        routes.append(_get("/map", lambda: geojson))
    return routes


def _page_routes(api: Mount, players: Players) -> list[BaseRoute]:
    return [
        api,
        WebSocketRoute("/play/{world}/{task_id:path}", players.serve),
        Mount("/", _Bundle(directory=BUNDLE, html=True), middleware=_COMPRESSED),
    ]


class _Bundle(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # A page kept from before an upgrade would ask for scripts that are gone.
        response.headers["Cache-Control"] = "no-cache" if path in (".", "index.html") else "max-age=3600"
        return response


def _board_document(board: Callable[[str], object | None], path: str) -> object:
    if (document := board(path)) is None:
        raise UnknownNameError(f"The board has no {shown(path)}.")
    return document


def _get(path: str, read: Callable[..., object]) -> Route:
    """A route that gives `read`, called with the parts of the path, as JSON."""
    return Route(path, lambda request: _answer(lambda: read(**request.path_params)))


def _answer(read: Callable[[], object]) -> Response:
    try:
        value, status = read(), 200
    except ReplanError as error:
        value, status = {"error": str(error)}, 404 if isinstance(error, UnknownNameError) else 422
    return Response(msgspec.json.encode(value), status, media_type="application/json")
