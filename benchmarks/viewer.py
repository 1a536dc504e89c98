"""One viewer of the lookout page, which asks for what a browser would."""

import asyncio
import re
import threading
import time
from collections import defaultdict

import aiohttp
import cv2
import numpy as np

from seatrack_ros.outputs.lookout.live import unpacked
from tools.local_ros import NodeProcess


def page_address(lookout: NodeProcess) -> str:
    found = re.search(r"the page is at (http://[\d.:]+)", lookout.log)
    return found[1] if found else ""


class Viewer:
    """It views until the node stops."""

    def __init__(self, address: str, cameras: list[str]) -> None:
        self.behind_ms: dict[str, dict[int, float]] = defaultdict(dict)  # by camera and stamp
        threading.Thread(target=asyncio.run, args=(self._view(address, cameras),)).start()

    async def _view(self, address: str, cameras: list[str]) -> None:
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{address}/live") as link,
        ):
            channels = "state", "plan", *(f"picture/{name}" for name in cameras)
            await link.send_json({"want": "state"})
            async for message in link:
                # Like the page it asks again, or a camera that starts late would never be drawn.
                is_picture = message.type == aiohttp.WSMsgType.BINARY
                for channel in [self._show(message.data)] if is_picture else channels:
                    await link.send_json({"want": channel})

    def _show(self, message: bytes) -> str:
        """Decode a picture, and name its channel."""
        about, picture = unpacked(message)
        cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
        if "camera" not in about:
            return "plan"
        stamp = int(about["stamp_ns"])
        self.behind_ms[about["camera"]][stamp] = (time.time_ns() - stamp) / 1e6
        return f"picture/{about['camera']}"
