"""The thread that stays connected to a camera and takes its packets off the wire."""

import threading
import time
from contextlib import closing

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.recordings.addresses import Address
from seatrack_ros.recordings.live.backlog import Backlog
from seatrack_ros.recordings.live.clock import CameraClock
from seatrack_ros.recordings.live.connection import Connection, Refused

_RETRY_S = 1.0
_REFUSED_RETRY_S = 60.0  # Cameras lock out a user who keeps trying a wrong password.
_MOST_BEHIND_S = 1.0  # What queues at the camera's end can only be shed by connecting again.
_LONGEST_STEP_S = 2.0  # between a camera's frames; any more is a break in its times
_FIRST_BURST_S = 0.05  # What comes at once is old: FFmpeg's probing or the server has stored it.
_FAREWELL_S = 1.0  # to tell the camera that we leave; a dead link is not waited for


class Receiver:
    """Each packet's `pts` becomes its time in nanoseconds on the monotonic clock."""

    def __init__(self, address: Address) -> None:
        self.backlog = Backlog()
        self.failure = ""  # of the last connection, unless a new one works
        self.last_failure = ""  # even so
        self.connections = 0
        self.fps: float | None = None
        self.is_file = False  # Then nothing is received.
        self._address = address
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._stay_connected, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(_FAREWELL_S)

    def _stay_connected(self) -> None:
        while not (self._closed.is_set() or self.is_file):
            try:
                with closing(Connection(self._address)) as connection:
                    # One that has filmed is a camera, though it serve a placeholder for now.
                    self.is_file = connection.is_file and not self.connections
                    if not self.is_file:
                        self._receive(connection)
            except Exception as error:  # Nothing may end the watch; only our own text is safe.
                self.failure = str(error) if isinstance(error, InputError) else type(error).__name__
                self.last_failure = self.failure
                self._closed.wait(_REFUSED_RETRY_S if isinstance(error, Refused) else _RETRY_S)

    def _receive(self, connection: Connection) -> None:
        self.fps = connection.fps
        self.failure = ""
        self.connections += 1
        self.backlog.note_gap()
        clock = CameraClock()
        pace = _Pace()
        fresh_from_s = time.monotonic() + _FIRST_BURST_S
        with closing(connection.packets()) as packets:
            for packet, camera_s in packets:
                if connection.comes_in_segments and camera_s is not None:
                    self._closed.wait(pace.wait_s(camera_s))
                if self._closed.is_set():
                    return
                time_s = time.monotonic()
                if camera_s is not None:
                    time_s = clock.host_time_s(camera_s, time_s)
                if clock.behind_s > _MOST_BEHIND_S and not connection.comes_in_segments:
                    raise InputError("the stream fell behind; its link is too slow for it")
                packet.pts = round(time_s * NANOSECONDS)
                packet.dts = None
                self.backlog.put(packet, connection.codec, time.monotonic() < fresh_from_s)


class _Pace:
    """Spreads out frames that come a segment at a time."""

    def __init__(self) -> None:
        self._offset_s = float("inf")

    def wait_s(self, camera_s: float) -> float:
        wait_s = camera_s + self._offset_s - time.monotonic()
        if abs(wait_s) < _LONGEST_STEP_S:
            return wait_s
        self._offset_s = time.monotonic() - camera_s
        return 0.0
