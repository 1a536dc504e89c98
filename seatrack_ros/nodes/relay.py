"""What the player does with a network stream or a V4L2 device: it is that camera's driver."""

from sensor_msgs.msg import Image

from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.nodes.base import WALL_CLOCK, BaseNode, messages, stopping
from seatrack_ros.recordings.addresses import read_address
from seatrack_ros.recordings.live.camera import POLL_S, LiveCamera
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.settings import PlayerSettings

_DEPTH = 2  # frames; an older one is not worth sending again
_REPORT_PERIOD_S = 1.0  # as REP 107 asks


class Relay:
    def __init__(self, node: BaseNode[PlayerSettings], source: str) -> None:
        band = node.settings.bands.strip()
        address = read_address(source)
        if "," in band:
            raise InputError(f"{address.name} is one camera; start a player for each")
        self._node = node
        self._frame_id = f"{band or node.get_namespace().rpartition('/')[2] or 'camera'}_optical"
        self._images = node.create_publisher(Image, f"{band}/image_raw".lstrip("/"), _DEPTH)
        self._timer = node.create_timer(_REPORT_PERIOD_S, self._report, clock=WALL_CLOCK)
        self._camera = LiveCamera(address, node.settings.fps)
        self._bad_frames = 0
        self._last_fault = ""  # of the last frame

    @property
    def found_a_file(self) -> bool:
        return self._camera.receiver.is_file

    def run(self) -> None:
        while not (stopping.is_set() or self.found_a_file):
            frame = self._camera.next_frame(POLL_S)
            if frame and self._images.get_subscription_count():
                self._send(frame)
            self._node.spin_once()
        self._node.destroy_timer(self._timer)
        self._node.destroy_publisher(self._images)

    def close(self) -> None:
        self._camera.close()

    def _send(self, frame: Frame) -> None:
        stamp_ns = frame.stamp_ns - round(self._node.settings.latency_s * NANOSECONDS)
        try:
            image = frame.load()
        except BadFrame as error:
            self._bad_frames += 1
            self._last_fault = f"{self._camera.name}: {error}"
            return
        self._last_fault = ""
        self._images.publish(messages.image(messages.header(stamp_ns, self._frame_id), image))

    def _report(self) -> None:
        problem = self._camera.problem() or self._last_fault
        if not (problem or self._camera.count):
            return  # It is too soon to tell.
        figures = {
            "frames": self._camera.count,
            "skipped": self._camera.skipped,
            "bad_frames": self._bad_frames,
            "connections": self._camera.receiver.connections,
        }
        self._node.diagnose(problem, figures, failed=bool(problem))
