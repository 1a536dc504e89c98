"""Picture files at their full depth, page by page. OpenCV decodes; Pillow reads the headers."""

import mmap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from PIL import Image

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.pixels import check_size, standardised
from seatrack_ros.imaging.tiff import TIFF_MAGICS, TiffPage, tiff_pages

Page = Callable[[], Array]  # Raises BadFrame.

_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "WEBP", "JPEG2000", "GIF", "SUN")
_ANIMATED_FORMATS = ("PNG", "WEBP", "GIF")  # A JPEG's further pictures are previews.
_JPEG_SCAN = b"\xff\xda"
_JPEG_END = b"\xff\xd9"
_ORIENTATION = 274  # the EXIF tag, which OpenCV obeys
_ON_ITS_SIDE = (5, 6, 7, 8)
_SILENT = 0
_OPENCV_LOG = cv2 if hasattr(cv2, "setLogLevel") else cv2.utils.logging


def read_image(file: Path) -> Array:
    """A file that holds one picture."""
    with _opened(file) as stream:
        return decode_file(stream.read(), str(file))


def decode_file(data: bytes, name: str) -> Array:
    """The bytes of a file that holds one picture."""
    return standardised(decode_as_stored(data, name))


def decode_as_stored(data: bytes, name: str) -> Array:
    """As `decode_file`, but deep colour stays colour."""
    if data.startswith(TIFF_MAGICS):
        first, *more = tiff_pages(BytesIO(data), most=2)
        several = any(page.size for page in more)
        size = first.size
    elif header := _header(BytesIO(data)):
        several = header.format in _ANIMATED_FORMATS and getattr(header, "is_animated", False)
        size = header.size
        # Some builds of OpenCV make up the missing rows.
        if header.format == "JPEG" and data.rfind(_JPEG_END) < data.rfind(_JPEG_SCAN):
            raise BadFrame(f"{name} is broken: its end is cut off")
    else:
        return _decode(data, name, None)
    if several:
        raise BadFrame(f"{name} holds several pictures, where one is needed")
    return _decode(data, name, size)


def picture_size(file: Path) -> tuple[int, int] | None:
    """The width and height that it decodes to, from its header; None if that does not say."""
    with suppress(BadFrame), _opened(file) as stream:
        if _is_tiff(stream):
            return tiff_pages(stream, most=1)[0].size
        if header := _header(stream):
            width, height = header.size
            turned = "exif" in header.info and header.getexif().get(_ORIENTATION) in _ON_ITS_SIDE
            return (height, width) if turned else (width, height)
    return None


def pages_of(file: Path) -> list[Page]:
    """Each picture of a TIFF stack or an animation; of any other file, its one."""
    with suppress(BadFrame), _opened(file) as stream:
        if _is_tiff(stream):
            if len(pages := tiff_pages(stream)) > 1:
                return [partial(_read_tiff_page, file, page) for page in pages]
        elif (header := _header(stream)) and header.format in _ANIMATED_FORMATS:
            check_size(*header.size)
            if (count := getattr(header, "n_frames", 1)) > 1:
                stream.seek(0)
                animation = Image.open(BytesIO(stream.read()))
                return [partial(_read_animation, file, animation, n) for n in range(count)]
    return [partial(read_image, file)]


def _is_tiff(stream: IO[bytes]) -> bool:
    start = stream.read(len(TIFF_MAGICS[0]))
    stream.seek(0)
    return start in TIFF_MAGICS


def _header(stream: IO[bytes]) -> Image.Image | None:
    """Image.open would hide the size of a huge picture behind an error of its own."""
    Image.init()
    start = stream.read(16)
    stream.seek(0)
    with suppress(Exception), warnings.catch_warnings():  # OpenCV may yet read what Pillow cannot.
        warnings.simplefilter("ignore")
        for reader, accepts in (Image.OPEN[name] for name in _FORMATS):
            if accepts and accepts(start) is True:
                return reader(stream, "")
    return None


def _decode(data: Any, name: str, size: tuple[int, int] | None) -> Array:
    if size:
        check_size(*size)
    level = _OPENCV_LOG.getLogLevel()
    _OPENCV_LOG.setLogLevel(_SILENT)  # It would remark on each radiometric TIFF's own tags.
    try:
        image = cv2.imdecode(
            np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
        )
    except cv2.error:
        image = None
    finally:
        _OPENCV_LOG.setLogLevel(level)
    if image is None:
        raise BadFrame(f"{name} is broken or is not an image")
    return image


def _read_tiff_page(file: Path, page: TiffPage) -> Array:
    """OpenCV's own way to a page walks all those before it, for each page."""
    if not page.size:
        raise BadFrame(f"{file} is cut off or broken from this page on")
    with _opened(file) as stream:
        private = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
    private[: len(page.header)] = page.header
    return standardised(_decode(private, str(file), page.size))


def _read_animation(file: Path, animation: Image.Image, index: int) -> Array:
    try:
        animation.seek(index)
        if animation.mode.startswith(("I", "F")):
            return standardised(np.array(animation))
        return cv2.cvtColor(np.array(animation.convert("RGB")), cv2.COLOR_RGB2BGR)
    except (EOFError, OSError, SyntaxError, ValueError) as error:
        raise BadFrame(f"{file} is broken: {error}") from error


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    try:
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise BadFrame(f"cannot read {file}: {error.strerror or error}") from error
