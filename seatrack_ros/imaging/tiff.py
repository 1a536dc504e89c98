"""Finding the pages of a TIFF. Humble's Pillow cannot, if it is a BigTIFF."""

import struct
from typing import IO, NamedTuple

TIFF_MAGICS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BIG_TIFF = b"+"
_SUBFILE_TYPE, _WIDTH, _HEIGHT = 254, 256, 257  # tags
_THUMBNAIL_OR_MASK = 0b101
_INTEGERS = {3: "H", 4: "I", 16: "Q"}  # by a tag's type


class TiffPage(NamedTuple):
    size: tuple[int, int] | None  # None if its tags are cut off or broken
    header: bytes  # In place of the file's own, this makes it the first page.


def tiff_pages(file: IO[bytes], most: float = float("inf")) -> list[TiffPage]:
    magic = file.read(4)
    order = "<" if magic.startswith(b"II") else ">"
    big = _BIG_TIFF in magic
    lead = magic + file.read(4) if big else magic
    pointer, count, entry = (
        struct.Struct(order + layout)
        for layout in (("Q", "Q", "HHQ8s") if big else ("I", "H", "HHI4s"))
    )
    pages: list[TiffPage] = []
    seen = {0}  # 0 ends the chain, which may also be broken into a loop.
    try:
        (offset,) = pointer.unpack(file.read(pointer.size))
        while offset not in seen and len(pages) < most:
            seen.add(offset)
            file.seek(offset)
            (entries,) = count.unpack(file.read(count.size))
            rows = (entry.unpack(file.read(entry.size)) for _ in range(entries))
            tags = {
                tag: struct.unpack_from(order + _INTEGERS[kind], value)[0]
                for tag, kind, _, value in rows
                if tag in (_SUBFILE_TYPE, _WIDTH, _HEIGHT)
            }
            if not tags.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                pages.append(TiffPage((tags[_WIDTH], tags[_HEIGHT]), lead + pointer.pack(offset)))
            (offset,) = pointer.unpack(file.read(pointer.size))
    except (KeyError, OSError, OverflowError, ValueError, struct.error):
        pages.append(TiffPage(None, b""))
    return pages or [TiffPage(None, b"")]
