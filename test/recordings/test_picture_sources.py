import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image
from recorded import boat_frames, frames_with_boat, mark_of, marked, packets

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.picture_files import picture_size, read_image
from seatrack_ros.recordings.sources import open_source


def save_pages(path, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def test_every_page_of_a_radiometric_stack_is_read_without_a_word(tmp_path, capfd):
    counts = [29_000 + frame.astype(np.uint16) for frame in boat_frames(5)]
    (folder := tmp_path / "stacks").mkdir()
    save_pages(folder / "1.tiff", counts[:3], tiffinfo={51044: 30})
    save_pages(folder / "2.tiff", counts[3:], tiffinfo={51044: 30})
    assert np.array_equal([image for _, image in open_source(folder).images("")], counts)
    assert capfd.readouterr().err == ""


def test_a_stack_is_searched_page_by_page(seatrack, tmp_path):
    stack = save_pages(tmp_path / "stack.tif", boat_frames(3))
    assert frames_with_boat(seatrack, stack, tmp_path / "out.txt") == [1, 2, 3]


def test_a_stack_that_was_cut_off_says_so(tmp_path, caplog):
    stack = save_pages(tmp_path / "stack.tif", [marked(index) for index in range(6)])
    stack.write_bytes(stack.read_bytes()[: stack.stat().st_size * 6 // 10])
    assert [mark_of(image) for _, image in open_source(stack).images("")] == [0, 1, 2]
    assert "frame 4" in caplog.text


@pytest.mark.parametrize("suffix", [".png", ".webp", ".gif"])
def test_an_animation_gives_every_frame(tmp_path, suffix):
    frames = [marked(index) for index in range(4)]
    path = save_pages(tmp_path / f"a{suffix}", frames, lossless=True, duration=40)
    assert [mark_of(image) for _, image in open_source(path).images("")] == [0, 1, 2, 3]
    with pytest.raises(BadFrame, match="several pictures"):
        read_image(path)


def box(name, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + name + b"".join(parts)


def test_a_photo_in_tiles_is_refused(seatrack, tmp_path):
    """A HEIF file whose picture is a grid of two tiles; their pixels are never reached."""
    ((_, tile),) = packets([marked(0, (64, 64))], "libx265")
    full, pair = bytes(4), struct.Struct(">HH").pack
    grid = bytes([0, 0, 0, 1]) + pair(128, 64)

    def heif(start):
        places = [(start, len(grid)), *[(start + len(grid), len(tile))] * 2]
        items = [(1, b"grid"), (2, b"hvc1"), (3, b"hvc1")]
        sizes = (box(b"ispe", full, struct.pack(">II", width, 64)) for width in (128, 64))
        uses = [struct.pack(">HBB", item, 1, min(item, 2)) for item, _ in items]
        return box(b"ftyp", b"heic", full, b"mif1heic") + box(
            b"meta",
            full,
            box(b"hdlr", full, full, b"pict", bytes(13)),
            box(b"pitm", full, b"\0\1"),
            box(b"iloc", full, b"\x44\0\0\3", *(
                struct.pack(">HHHII", item, 0, 1, *place) for item, place in enumerate(places, 1)
            )),
            box(b"iinf", full, b"\0\3", *(
                box(b"infe", b"\2\0\0\0", pair(item, 0), kind, b"\0") for item, kind in items
            )),
            box(b"iref", full, box(b"dimg", pair(1, 2), pair(2, 3))),
            box(b"iprp", box(b"ipco", *sizes), box(b"ipma", full, b"\0\0\0\3", *uses)),
        )  # fmt: skip

    (photo := tmp_path / "a.heic").write_bytes(heif(len(heif(0)) + 8) + box(b"mdat", grid, tile))
    seatrack("detect", photo, "--band", "vis", "--out", tmp_path / "out.txt", fails="in tiles")


def test_a_huge_picture_is_refused_from_its_header(seatrack, tmp_path):
    """Its pixels are not even there, so only the header can have told the size."""
    small = cv2.imencode(".png", marked(0))[1].tobytes()
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    (path := tmp_path / "huge.png").write_bytes(huge)
    seatrack("detect", path, "--band", "ir", "--out", tmp_path / "out.txt", fails="30000x30000")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp", ".webp"])
def test_a_header_gives_the_size_and_a_cut_file_no_picture(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    cv2.imwrite(str(path), boat_frames(1)[0])
    assert picture_size(path) == read_image(path).shape[1::-1] == (320, 256)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadFrame, match="broken"):
        read_image(path)


@pytest.mark.parametrize(("thermal", "visible"), [("ir", "color"), ("infrared", "visible")])
def test_the_band_picks_its_folder(seatrack, tmp_path, thermal, visible):
    for name, frames in ((thermal, boat_frames(2)), (visible, [marked(0)])):
        (tmp_path / name).mkdir()
        for index, frame in enumerate(frames):
            cv2.imwrite(str(tmp_path / name / f"{index}.png"), frame)
    assert frames_with_boat(seatrack, tmp_path, tmp_path / "out.txt") == [1, 2]
    assert open_source(tmp_path, band="vis").path == tmp_path / visible


def test_pictures_that_are_left_out_of_a_folder_are_named(tmp_path, caplog):
    cv2.imwrite(str(tmp_path / "1.png"), marked(0))
    (tmp_path / "2.HEIC").touch()
    assert open_source(tmp_path).count == 1
    assert "left out 1 picture(s), such as 2.HEIC" in caplog.text
