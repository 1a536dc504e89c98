"""A folder of images as a recording."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.decoding import decode_file
from seatrack_ros.recordings.recording import Frame, Recording

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp"}


class ImageFolder(Recording):
    def __init__(self, path: Path, files: list[Path], fps: float) -> None:
        self.path, self.files, self.fps, self.count = path, files, fps, len(files)

    def frames(self) -> Iterator[Frame]:
        for number, file in enumerate(self.files, 1):
            yield Frame(number, self.stamp_of(number), partial(read_image, file))


def image_files(folder: Path) -> list[Path]:
    """In natural order, so that 2.png comes before 10.png."""
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith(".")
    ]
    return sorted(files, key=_natural_key)


def read_image(file: Path) -> Array:
    try:
        return decode_file(file.read_bytes(), str(file))
    except OSError as error:
        raise BadFrame(f"cannot read {file}: {error.strerror}") from error


def _natural_key(file: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", file.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file.name
