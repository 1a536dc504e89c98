"""The folders that labelling tools export: where their pictures lie, and at what rate."""

import configparser
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.recordings.cameras import band_names
from seatrack_ros.recordings.folders import IMAGE_SUFFIXES, ImageFolder, image_files, natural_order
from seatrack_ros.settings import BANDS

LABEL_FOLDERS = ("labels", "annotations")
_PICTURE_FOLDERS = ("images", "jpegimages")
_SEQUENCE_FOLDERS = ("img", "img1", "images", "color")
_SIGNS = {*LABEL_FOLDERS, "annotations.json", "annotations.xml", "result.json", "labels.json"}
_SIGNS |= {"data.yaml", "dataset.yaml", "obj.names"}
_SUBSET = re.compile(r"(?:obj_)?(train|val|test)(?:ing|id|idation)?\d*(?:_data)?")
_DARKNET_FOLDER = re.compile(r"obj_.*_data")
_RATES = (0.01, 1000)  # frames a second; the range of --fps
_LEVELS = 3  # from pictures up to the top of their export, as in images/train/sequence


def subset_of(name: str) -> str:
    """`train`, `val` or `test` for any usual name of such a folder, and else ""."""
    found = _SUBSET.fullmatch(name.lower())
    return found[1] if found else ""


def is_layout_folder(folder: Path) -> bool:
    name = folder.name.lower()
    return name in (*LABEL_FOLDERS, *_PICTURE_FOLDERS, *_SEQUENCE_FOLDERS) or bool(
        subset_of(name) or _DARKNET_FOLDER.fullmatch(name)
    )


def subfolders(folder: Path) -> list[Path]:
    hidden = (".", "__MACOSX")
    folders = (p for p in folder.iterdir() if not p.name.startswith(hidden) and p.is_dir())
    return sorted(folders, key=natural_order)


def folders_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """It and all below it. Sets are often put together from links, so those are followed."""
    if (real := folder.resolve()) not in above:
        yield folder
        for child in subfolders(folder):
            yield from folders_under(child, above | {real})


def unwrapped(folder: Path) -> Path:
    """Past the lone folder that unzipping puts around an export."""
    children = subfolders(folder)
    if (
        len(children) != 1
        or is_layout_folder(children[0])
        or any(_of_band(folder, children, b) for b in BANDS)
    ):
        return folder
    alone = not any(p.is_file() and not p.name.startswith(".") for p in folder.iterdir())
    return children[0] if alone and any(map(is_layout_folder, subfolders(children[0]))) else folder


def open_export(root: Path, band: str, fps: float) -> ImageFolder | None:
    """The pictures of an export that keeps them in subfolders, and None for a plain sequence."""
    plain = [root, *(root / name for name in _SEQUENCE_FOLDERS)]
    if not _has_signs(root) and any(folder.is_dir() and pictures_in(folder) for folder in plain):
        return None
    folders = [folder for folder in picture_folders(root) if pictures_in(folder)]
    if set(folders) <= set(plain):
        return None
    if all(_of_band(root, folders, name) for name in BANDS):
        own = _of_band(root, folders, band)
        if len(own) != 1:
            raise InputError(
                f"{root} holds both bands; name one folder, such as {(own or folders)[0]}"
            )
        return ImageFolder(own[0], image_files(own[0]), fps)
    return ImageFolder(root, [file for folder in folders for file in image_files(folder)], fps)


def _of_band(root: Path, folders: list[Path], band: str) -> list[Path]:
    names = set(band_names(band))
    return [f for f in folders if names & {part.lower() for part in f.relative_to(root).parts}]


def picture_folders(root: Path) -> Iterator[Path]:
    """Of all an export's subsets."""
    for child in subfolders(root):
        name = child.name.lower()
        if name in _PICTURE_FOLDERS or _DARKNET_FOLDER.fullmatch(name):
            yield from folders_under(child)
        elif subset_of(name) or (name == "data" and _has_signs(root)):
            yield from [child] if pictures_in(child) else picture_folders(child)


def pictures_in(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return [file for file in visible if file.suffix.lower() in IMAGE_SUFFIXES]


def export_root(folder: Path) -> Path:
    """The top of the export that a folder of pictures belongs to; else the folder itself."""
    if _has_signs(folder):
        return folder
    in_layout = True  # so far, from the pictures up
    for child in [folder, *folder.parents][:_LEVELS]:
        # The folders below images/ may have any names.
        in_layout = child.name.lower() in _PICTURE_FOLDERS or (
            in_layout and is_layout_folder(child)
        )
        if in_layout and _has_signs(child.parent):
            return child.parent
    return (
        folder.parent if folder.name.lower() in (*_PICTURE_FOLDERS, *_SEQUENCE_FOLDERS) else folder
    )


def _has_signs(folder: Path) -> bool:
    try:
        return any(path.name.lower() in _SIGNS for path in folder.iterdir())
    except PermissionError:  # A folder above the source need not be ours to list.
        return False


@dataclass(frozen=True)
class SequenceInfo:
    """What MOTChallenge's seqinfo.ini states; 0 for what it does not."""

    path: Path | None = None
    fps: float = 0.0
    frames: int = 0
    size: tuple[int, int] = (0, 0)


def sequence_info(folder: Path) -> SequenceInfo:
    """Of a sequence, given its folder, or that of its pictures or of its gt.txt."""
    folder = folder.absolute()
    top = folder.parent if folder.name in (*_SEQUENCE_FOLDERS, "gt") else folder
    if not (path := top / "seqinfo.ini").is_file():
        return SequenceInfo()
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        parser.read_string(read_text(path))
        values = {key: text for section in parser.values() for key, text in section.items()}
        fps, frames, width, height = (
            float(values.get(key, "").strip("\"'") or 0)
            for key in ("framerate", "seqlength", "imwidth", "imheight")
        )
        if not (fps == 0 or _RATES[0] <= fps <= _RATES[1]):
            raise ValueError(f"frameRate must be from {_RATES[0]} to {_RATES[1]}, not {fps:g}")
        return SequenceInfo(path, fps, int(frames), (int(width), int(height)))
    except (configparser.Error, ValueError, OverflowError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
