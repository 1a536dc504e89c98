"""The web server, on a thread of its own."""

import asyncio
import logging
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from aiohttp import web

from seatrack_ros.core.errors import InputError
from seatrack_ros.outputs.lookout.access import Access
from seatrack_ros.outputs.lookout.history import history_routes
from seatrack_ros.outputs.lookout.live import LARGEST_REQUEST_BYTES, Commander, Live
from seatrack_ros.settings import LookoutSettings

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_OPEN_TO_ALL = ("/login", "/style.css", "/palette.js")
_MOST_CONNECTIONS = 100  # A browser opens six; the process may have only 1,024 files.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Server:
    def __init__(
        self, settings: LookoutSettings, command: Commander, complain: Callable[[str], Any]
    ) -> None:
        """`command` and `complain` are called on the server's thread."""
        self.live = Live(command)
        self._access = Access(settings)
        self._complain = complain
        self._files = {
            f"/{file.name}": (file.read_bytes(), _TYPES[file.suffix])
            for file in _STATIC.iterdir()
            if file.suffix in _TYPES
        }
        listener = _listener(settings)
        host = f"[{settings.address}]" if ":" in settings.address else settings.address
        self.url = f"http://{host}:{listener.getsockname()[1]}/"
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        serving = self._serve(listener, settings.record.folder)
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=[serving], daemon=True
        )
        self._thread.start()

    def publish(self, channel: str, message: str | bytes) -> None:
        self._loop.call_soon_threadsafe(self.live.publish, channel, message)

    def set_cameras(self, cameras: Iterable[str]) -> None:
        self._loop.call_soon_threadsafe(self.live.set_cameras, list(cameras))

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        self._loop.close()

    async def _serve(self, listener: socket.socket, record_folder: str) -> None:
        app = web.Application(middlewares=[self._guard], client_max_size=LARGEST_REQUEST_BYTES)
        app.on_response_prepare.append(_add_headers)
        app.add_routes(history_routes(record_folder) if record_folder else [])
        app.router.add_get("/live", self.live.serve)
        app.router.add_post("/login", self._log_in)
        for path in ("/", *self._files):
            app.router.add_get(path, self._file)
        unheard = logging.Logger("unheard")  # aiohttp would quote a bad request, token and all.
        unheard.disabled = True
        runner = web.AppRunner(app, access_log=None, logger=unheard)
        await runner.setup()
        server: Any = runner.server

        def connection() -> Any:
            """The oldest gives way, so that idle ones cannot lock the crew out."""
            others = [one for one in server.connections if not self.live.is_viewer(one)]
            for old in others[:-_MOST_CONNECTIONS]:
                _drop(old)
            return server()

        listening = await self._loop.create_server(connection, sock=listener)
        await self._closing.wait()
        listening.close()
        for one in server.connections:
            _drop(one)
        await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._access.check_site(request)
        if request.path not in _OPEN_TO_ALL and not self._access.admits(request):
            return self._login_form("")
        try:
            return await handler(request)
        except (web.HTTPException, ConnectionError):
            raise
        except InputError as error:
            raise web.HTTPServiceUnavailable(text=str(error)) from error
        except Exception as error:
            self._complain(f"a request for {request.path!r} failed: {type(error).__name__}")
            raise

    async def _file(self, request: web.Request) -> web.Response:
        body, kind = self._files["/index.html" if request.path == "/" else request.path]
        return web.Response(body=body, content_type=kind, charset="utf-8")

    async def _log_in(self, request: web.Request) -> web.Response:
        form = parse_qs((await request.read()).decode(errors="replace"))
        if not self._access.is_token(form.get("token", [""])[0]):
            return self._login_form("That is not the token.")
        response = web.Response(status=303, headers={"Location": "/"})
        self._access.remember(response)
        return response

    def _login_form(self, remark: str) -> web.Response:
        form = self._files["/login.html"][0].decode().replace("<!-- remark -->", remark)
        asking = {"WWW-Authenticate": "Bearer"}
        return web.Response(text=form, status=401, content_type="text/html", headers=asking)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _drop(connection: Any) -> None:
    with suppress(AttributeError):  # It has no transport once it is closing.
        connection.transport.abort()


def _listener(settings: LookoutSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.address else socket.AF_INET
    try:
        return socket.create_server((settings.address, settings.port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {settings.address}, port {settings.port}: {cause}"
        ) from error
