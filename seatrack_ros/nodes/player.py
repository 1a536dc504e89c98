"""The `player` node: publishes a recording, a network stream or a V4L2 device as a ROS camera."""

import os
import re
import sys

from seatrack_ros.core.errors import InputError
from seatrack_ros.nodes.base import BaseNode, run_node
from seatrack_ros.nodes.relay import Relay
from seatrack_ros.nodes.replay import Replay
from seatrack_ros.recordings.addresses import SOURCE_VARIABLE, is_live, shown
from seatrack_ros.settings import PlayerSettings

_SOURCE_ARGUMENT = re.compile(r"""(?:\w+:)?source:=(["']?)(?P<source>.*)\1""", re.DOTALL)


class Player(BaseNode[PlayerSettings]):
    def __init__(self, hidden_source: str) -> None:
        super().__init__("player", lambda _: PlayerSettings())
        self._source = hidden_source or self.settings.source or os.environ.get(SOURCE_VARIABLE, "")
        if not self._source:
            raise InputError("set `source` to a bag, a video, a folder of images or a camera")
        self._playing = (Relay if is_live(self._source) else Replay)(self, self._source)

    def run(self) -> None:
        self._playing.run()
        if isinstance(self._playing, Relay) and self._playing.found_a_file:
            self._playing = Replay(self, self._source)
            self._playing.run()

    def close(self) -> None:
        self._playing.close()


def _hide_address(arguments: list[str]) -> str:
    """Take an address off the command line, as ROS logs any argument that it objects to."""
    address = ""
    for index, argument in enumerate(arguments):
        if (found := _SOURCE_ARGUMENT.fullmatch(argument)) and is_live(found["source"]):
            address = found["source"]
            arguments[index] = f"source:={shown(address)}"
    return address


def main() -> int:
    address = _hide_address(sys.argv)
    return run_node(lambda: Player(address))


if __name__ == "__main__":
    raise SystemExit(main())
