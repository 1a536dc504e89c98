import tempfile
from pathlib import Path

import cv2
import pytest

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.recordings.mot import read_mot


@pytest.fixture
def tracked(seatrack, tmp_path):
    """The tracks in each of these frames, at 25 a second."""

    def run(frames, *options):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        for number, frame in enumerate(frames, 1):
            cv2.imwrite(str(folder / f"{number}.png"), frame)
        seatrack("track", folder, "--band", "ir", "--out", tmp_path / "out.txt", *options)
        found = read_mot(tmp_path / "out.txt")
        return [found.get(n, Boxes.of()) for n in range(1, number + 1)]

    return run
