"""The page's WebSocket. A viewer asks for each message, so nothing queues behind a slow one."""

import asyncio
import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from aiohttp import WSMsgType, web

STATE = "state"
PLAN = "plan"
MOST_VIEWERS = 8  # a crew's screens; each costs the boat's radio about 1 MB/s
LARGEST_REQUEST_BYTES = 4096
_LARGEST_COMMAND_BYTES = 65_536  # room for the names of some thousand alarms
_PATIENCE_S = 10.0  # A viewer that asks for nothing for this long gives up its place.
_COMMAND_PATIENCE_S = 3.0
_WANTED_FOR_S = 2.0  # after the last request; a page repeats one that has had no answer
_LENGTH_BYTES = 4
_FULL = 1013  # WebSocket's "try again later"

Reply = dict[str, Any]
Commander = Callable[[dict[str, Any]], "Future[Reply]"]


def picture_channel(camera: str) -> str:
    return f"picture/{camera}"


def packed(about: dict[str, Any], jpeg: bytes) -> bytes:
    """One message, so that a picture is never taken for one of another time."""
    text = json.dumps(about, allow_nan=False).encode()
    return len(text).to_bytes(_LENGTH_BYTES, "big") + text + jpeg


def unpacked(message: bytes) -> tuple[dict[str, Any], bytes]:
    end = _LENGTH_BYTES + int.from_bytes(message[:_LENGTH_BYTES], "big")
    return json.loads(message[_LENGTH_BYTES:end]), message[end:]


class _Viewer:
    def __init__(self, before: dict[str, str | bytes]) -> None:
        """What came `before` it joined may be of any age, so it is never sent."""
        self.wants: set[str] = set()
        self.has = dict(before)
        self.news = asyncio.Event()


class Live:
    """Only `is_wanted` and `viewers` may be used from outside the server's thread."""

    def __init__(self, command: Commander) -> None:
        self._command = command
        self._viewers: dict[Any, _Viewer] = {}  # by connection
        self._newest: dict[str, str | bytes] = {}
        self._channels = {STATE, PLAN}
        self._wanted_s: dict[str, float] = defaultdict(lambda: -math.inf)

    @property
    def viewers(self) -> int:
        return len(self._viewers)

    def is_viewer(self, connection: Any) -> bool:
        return connection in self._viewers

    def is_wanted(self, channel: str) -> bool:
        return time.monotonic() - self._wanted_s[channel] < _WANTED_FOR_S

    def set_cameras(self, cameras: Iterable[str]) -> None:
        self._channels = {STATE, PLAN, *map(picture_channel, cameras)}

    def publish(self, channel: str, message: str | bytes) -> None:
        self._newest[channel] = message
        for viewer in self._viewers.values():
            viewer.news.set()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=_LARGEST_COMMAND_BYTES)
        await socket.prepare(request)
        if self.viewers >= MOST_VIEWERS:  # A browser would not show the reason of an HTTP refusal.
            await socket.close(code=_FULL, message=f"{MOST_VIEWERS} others are watching".encode())
            return socket
        viewer = self._viewers[request.protocol] = _Viewer(self._newest)
        sender = asyncio.create_task(self._send(socket, viewer))
        try:
            with suppress(asyncio.TimeoutError, ConnectionError):
                await self._listen(socket, viewer)
        finally:
            sender.cancel()
            del self._viewers[request.protocol]
            if request.transport:
                request.transport.abort()  # A polite close would wait for one that does not read.
        return socket

    async def _listen(self, socket: web.WebSocketResponse, viewer: _Viewer) -> None:
        while (message := await socket.receive(_PATIENCE_S)).type is WSMsgType.TEXT:
            try:
                asked = dict(json.loads(message.data))
            except (ValueError, TypeError, RecursionError):
                return
            if "want" not in asked:
                reply = {"reply": await self._obeyed(asked)}
                await asyncio.wait_for(socket.send_json(reply), _PATIENCE_S)
            elif (channel := str(asked["want"])) in self._channels:
                self._wanted_s[channel] = time.monotonic()
                viewer.wants.add(channel)
                viewer.news.set()

    async def _obeyed(self, command: dict[str, Any]) -> Reply:
        answer = asyncio.wrap_future(self._command(command))
        try:
            return await asyncio.wait_for(answer, _COMMAND_PATIENCE_S)
        except asyncio.TimeoutError:
            return {"done": False, "text": "No answer came, so it may not have been done."}

    async def _send(self, socket: web.WebSocketResponse, viewer: _Viewer) -> None:
        with suppress(ConnectionError):
            while await viewer.news.wait():
                viewer.news.clear()
                for channel in viewer.wants & self._newest.keys():
                    if (message := self._newest[channel]) is viewer.has.get(channel):
                        continue
                    viewer.wants.remove(channel)
                    viewer.has[channel] = message
                    if isinstance(message, str):
                        await socket.send_str(message)
                    else:
                        await socket.send_bytes(message)
