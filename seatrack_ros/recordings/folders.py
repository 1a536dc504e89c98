"""Picture files as a recording."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from seatrack_ros.imaging.picture_files import Page, pages_of, read_image
from seatrack_ros.recordings.recording import Frame, Recording, log

_TIFF_SUFFIXES = {".tif", ".tiff"}
IMAGE_SUFFIXES = {
    *_TIFF_SUFFIXES,
    *(".png", ".jpg", ".jpeg", ".jfif", ".jp2", ".bmp", ".pgm", ".ppm", ".pnm", ".pfm", ".webp"),
}
_UNREAD_SUFFIXES = {".avif", ".dng", ".exr", ".gif", ".heic", ".heif", ".jxl"}


class ImageFolder(Recording):
    def __init__(self, path: Path, files: list[Path], fps: float) -> None:
        self.path = path
        self.fps = fps
        self.files: list[Path] = []  # of each frame, so a file of several pages is repeated
        self._pages: list[Page] = []
        for file in files:
            # To look for an animation in each of many stills would slow every start.
            may_have_pages = len(files) == 1 or file.suffix.lower() in _TIFF_SUFFIXES
            pages = pages_of(file) if may_have_pages else [partial(read_image, file)]
            self.files += [file] * len(pages)
            self._pages += pages
        self.count = len(self._pages)

    def frames(self) -> Iterator[Frame]:
        for number, page in enumerate(self._pages, 1):
            yield Frame(number, self.stamp_of(number), page)


def image_files(folder: Path) -> list[Path]:
    """In natural order, so that 2.png comes before 10.png."""
    visible = [file for file in folder.iterdir() if not file.name.startswith(".")]
    if unread := sorted(file.name for file in visible if file.suffix.lower() in _UNREAD_SUFFIXES):
        log.warning(
            "%s: left out %d picture(s), such as %s; convert them to PNG",
            folder,
            len(unread),
            unread[0],
        )
    files = [file for file in visible if file.suffix.lower() in IMAGE_SUFFIXES]
    return sorted(files, key=natural_order)


def natural_order(file: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", file.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file.name
