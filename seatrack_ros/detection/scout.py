"""The scout: a small network that says where targets, water and the horizon are."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.runtime import CPU, open_session
from seatrack_ros.detection.scout_input import STRIDE, network_input
from seatrack_ros.detection.stored_networks import stored_note

FORMAT, VERSION = "seatrack-scout", 1


@dataclass(frozen=True)
class Level:
    """The network's output for rows of the frame, at one size."""

    cells: Array  # channel, row, column
    scale: int = 1  # pixels of the frame to one of this picture
    top: int = 0  # the frame's row at which it starts


@dataclass(frozen=True)
class Calibration:
    """Turns the network's logit into the log odds of a target."""

    gain: float = 1.0
    bias: float = 0.0
    aground: float = 0.0  # added for a box that is surely not on water

    def metadata(self) -> dict[str, str]:
        return {FORMAT: json.dumps({"version": VERSION, **asdict(self)})}


def _calibration(note: dict) -> Calibration:
    return Calibration(**{key: float(value) for key, value in note.items()})


class Scout:
    def __init__(self, path: Path, provider: str = CPU, threads: int = 1) -> None:
        self._session = open_session(path, provider, threads)
        self.calibration = stored_note(self._session, path, FORMAT, VERSION, _calibration)

    def run(self, grey: Array, coarse_colour: Array | None) -> Array:
        """The cells of one picture. `coarse_colour` has a pixel for each."""
        detail, context = network_input(grey, coarse_colour)
        cells = self._session.run(None, {"detail": detail[None], "context": context[None]})[0][0]
        return cells[:, : -(-grey.shape[0] // STRIDE), : -(-grey.shape[1] // STRIDE)]
