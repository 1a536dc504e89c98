"""Finding the pages of a TIFF. Pillow parses the tags; it cannot decode every depth."""

import struct
import warnings
from typing import IO, NamedTuple

from PIL.TiffImagePlugin import IMAGELENGTH, IMAGEWIDTH, ImageFileDirectory_v2

TIFF_MAGICS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BIG_TIFF = b"+"
_SUBFILE_TYPE = 254
_THUMBNAIL_OR_MASK = 0b101


class TiffPage(NamedTuple):
    size: tuple[int, int] | None  # None if its tags are cut off or broken
    header: bytes  # In place of the file's own, this makes it the first page.


def tiff_pages(file: IO[bytes], most: float = float("inf")) -> list[TiffPage]:
    start = file.read(16)
    big = _BIG_TIFF in start[:4]
    lead = start[: 8 if big else 4]
    pointer = struct.Struct(("<" if start.startswith(b"II") else ">") + ("Q" if big else "I"))
    pages: list[TiffPage] = []
    seen = {0}  # 0 ends the chain, which may also be broken into a loop.
    try:
        (offset,) = pointer.unpack_from(start, len(lead))
        while offset not in seen and len(pages) < most:
            seen.add(offset)
            header = lead + pointer.pack(offset)
            tags = ImageFileDirectory_v2(header)
            file.seek(offset)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tags.load(file)
                if not tags.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                    pages.append(TiffPage((int(tags[IMAGEWIDTH]), int(tags[IMAGELENGTH])), header))
            offset = tags.next
    except (KeyError, OSError, OverflowError, SyntaxError, TypeError, ValueError, struct.error):
        pages.append(TiffPage(None, b""))
    return pages or [TiffPage(None, b"")]
