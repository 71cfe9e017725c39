"""A server of one world or of all, put together."""

import asyncio
from asyncio import selector_events
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from msgspec.structs import replace
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from replan.client.info import ServerInfo, WorldsInfo
from replan.core.errors import ReplanError
from replan.files.sockets import allow_open_files
from replan.serve.draining import draining_on_signals
from replan.serve.errors import status_of
from replan.serve.host import Host
from replan.serve.protocol.gate import Gate, turn_away
from replan.serve.protocol.messages import RefusedError
from replan.serve.protocol.prefix import Prefixed
from replan.serve.protocol.sessions import Sessions
from replan.serve.protocol.task_api import task_api
from replan.serve.settings import ALL, Settings
from replan.serve.shared import Shared
from replan.tasks.pack import source_checksum
from replan.viewer import mount_viewer

# For each read, asyncio allocates this much and then shrinks it to fit. At its own 256 KiB no gap in the heap
# is large enough, so glibc takes new memory for messages, and the process grows for as long as it serves.
READ_BYTES = 16 * 1024


def create_app(settings: Settings) -> FastAPI:
    """The ASGI app that `replan serve` runs."""
    shared = Shared(settings)
    hosts = [Host(it, shared) for it in settings.of_each_world()]
    worlds = [Sessions(host) for host in hosts]
    shared.metrics.sessions.set_function(lambda: sum(sessions.active_sessions for sessions in worlds))
    shared.metrics.resumable.set_function(lambda: sum(host.count_resumable() for host in hosts))
    shared.metrics.max_sessions.set(most_sessions := settings.max_sessions * len(worlds))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        allow_open_files(4 * most_sessions + 1024)  # an `MCPToolClient` holds two connections
        selector_events._SelectorTransport.max_size = READ_BYTES  # type: ignore[attr-defined]
        shared.open()
        reclaiming = [asyncio.create_task(sessions.reclaim_idle()) for sessions in worlds]
        with draining_on_signals(shared, hosts, settings.drain_timeout):
            yield
        for task in reclaiming:
            task.cancel()
        shared.close()

    app = _all_app(worlds, shared) if settings.world == ALL else _world_app(worlds[0])
    app.router.lifespan_context = lifespan  # a mounted app would get none
    app.add_middleware(Prefixed, root_path=settings.root_path)
    return app


def _world_app(sessions: Sessions) -> FastAPI:
    host, settings = sessions.host, sessions.host.settings
    # The version is that of OpenEnv's HTTP API, which `openenv validate` reads here.
    app = FastAPI(title=host.pack.world.env_name, version="1.0.0")
    app.add_middleware(Gate, sessions=sessions)
    app.exception_handler(ReplanError)(_bad_request)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.include_router(task_api(host))
    _add_status(app, host.shared, _info(host))
    sessions.register_routes(app)
    mount_viewer(app, host.pack, host.options, watch=host.watch, map_path=settings.map, find=host.find_task)
    has_web = settings.web and host.options.style == "tools"
    if has_web:
        _add_web(app)
    if settings.web or settings.watch:  # the address that is printed leads to a page
        _redirect(app, "/", "viewer/#/watch" if settings.watch else "web/" if has_web else "viewer/")
    return app


def _all_app(worlds: Sequence[Sessions], shared: Shared) -> FastAPI:
    """Each world is a whole server under its name. The root has the status, and tells clients where to go."""
    hosts = {sessions.host.settings.world: sessions.host for sessions in worlds}
    elsewhere = f"This server has several worlds. Add one to its URL: /{', /'.join(hosts)}."
    app = FastAPI(openapi_url=None)
    for name, sessions in zip(hosts, worlds, strict=True):
        app.mount(f"/{name}", Prefixed(_world_app(sessions), ""))
    _add_status(app, shared, WorldsInfo(worlds={name: _info(host) for name, host in hosts.items()}))

    @app.get("/health")
    async def health() -> Response:
        return JSONResponse({"status": "healthy"})

    @app.get("/list_environments")
    async def list_environments() -> list[str]:
        return [host.pack.world.env_name for host in hosts.values()]

    @app.api_route("/{path:path}", methods=["GET", "POST"])
    async def other(path: str, request: Request) -> Response:
        root = request.scope["root_path"]
        if path in hosts:
            return RedirectResponse(f"{root}/{path}/")
        for name, host in hosts.items():
            if path.startswith(f"{host.pack.world.env_name}/"):  # the Task API
                return RedirectResponse(f"{root}/{name}/{path}?{request.url.query}")
        return JSONResponse({"detail": elsewhere}, 404 if path else 200)

    @app.websocket("/ws")
    async def no_session(client: WebSocket) -> None:
        await turn_away(client, RefusedError(elsewhere, "SESSION_ERROR"))

    return app


def _info(host: Host) -> ServerInfo:
    pack = host.pack
    return ServerInfo(
        tasks=pack.counts,
        other_splits=[split for split in pack.splits if split not in pack.counts],
        generates=bool(pack.generates),
        world=pack.world.name,
        env_name=pack.world.env_name,
        checksum=source_checksum(pack),
        options=host.options,
    )


def _add_status(app: FastAPI, shared: Shared, info: ServerInfo | WorldsInfo) -> None:
    @app.get("/healthz", tags=["Health"])
    async def healthz() -> Response:
        """What this server serves. While it stops, the status is 503, so that a balancer passes it over."""
        now, status = (replace(info, status="stopping"), 503) if shared.stopping else (info, 200)
        return Response(msgspec.json.encode(now), status, media_type="application/json")

    @app.get("/metrics", tags=["Health"])
    async def metrics() -> Response:
        """Metrics for Prometheus."""
        return Response(generate_latest(shared.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _add_web(app: FastAPI) -> None:
    """The viewer in one tab, and a playground for the tools in the other. It asks nothing of any other host.

    OpenEnv's own page plays one episode for all visitors, and loading Gradio would stall a training server.
    """
    _redirect(app, "/web", "web/")
    app.mount("/web", StaticFiles(directory=Path(__file__).with_name("web_page"), html=True))


def _redirect(app: FastAPI, path: str, page: str) -> None:
    """Relative if no sub-path is known, for a proxy that takes one off and does not say so."""

    def to_page(request: Request) -> RedirectResponse:
        return RedirectResponse(f"{request.scope['root_path'] or '.'}/{page}")

    app.add_route(path, to_page, include_in_schema=False)


async def _bad_request(_: Request, error: ReplanError) -> Response:
    return JSONResponse({"detail": str(error)}, status_of(error))


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, and fails if that holds a NaN."""
    problems = [{key: problem[key] for key in ("type", "loc", "msg")} for problem in error.errors()]
    return JSONResponse({"detail": problems}, 422)
