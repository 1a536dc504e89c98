"""Putting labels that name their pictures on the right frames."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

import numpy as np

from seatrack_ros.core.boxes import centres
from seatrack_ros.core.errors import InputError
from seatrack_ros.imaging.picture_files import picture_size
from seatrack_ros.recordings.exports import export_root, picture_folders, pictures_in, subset_of
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.label_rows import Annotation, collected
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import Recording

Size = tuple[int, int]  # width and height
_SUBSETS = {"train", "val", "test"}


class OtherSubset(InputError):
    """The labels are sound, but belong to other pictures of the same export."""


@dataclass
class Entry:
    """What a label file says of one picture."""

    file: Path
    name: str  # of the picture, with any folders that the file gives
    subset: str = ""
    size: Size = (0, 0)  # 0 where it is not stated
    annotations: list[Annotation] = field(default_factory=list)
    horizon: tuple[float, float] | None = None


class NamedPictures:
    """Knows the export's other pictures too, so that val/1.jpg's labels miss train/1.jpg."""

    def __init__(self, recording: Recording | None, labels: Path) -> None:
        if not isinstance(recording, ImageFolder) or len(set(recording.files)) != recording.count:
            raise InputError(
                f"{labels} names its pictures, so the source must be a folder with a file for each"
            )
        self.path = recording.path
        self.files = [plain(file) for file in recording.files]
        self.frames = {file: number for number, file in enumerate(self.files, 1)}
        self._named: dict[str, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
        self._folders: dict[Path, Counter[str]] = {}
        others = [file for f in picture_folders(root_of(recording)) for file in pictures_in(f)]
        for file in dict.fromkeys([*self.files, *others]):
            self._named[file.stem.lower()][file.parent].append(file)
            if file.parent not in self._folders:
                self._folders[file.parent] = _words(file.parent.parts)
        self._nearest: dict[tuple[str, ...], tuple[int, set[Path]]] = {}

    def find(self, entries: list[Entry]) -> tuple[dict[Path, Entry], list[Entry]]:
        """The entry of each picture that has one, and the entries whose picture is not there."""
        claims: dict[Path, list[tuple[int, Entry]]] = defaultdict(list)
        absent = []
        for entry in entries:
            closeness, picture = self._picture(entry)
            (claims[picture].append((closeness, entry)) if picture else absent.append(entry))
        found = {}
        for picture, rivals in claims.items():
            closest = max(closeness for closeness, _ in rivals)
            found[picture], *others = (entry for closeness, entry in rivals if closeness == closest)
            if others and picture in self.frames:
                raise InputError(
                    f"{picture} is labelled twice: as {found[picture].name} in "
                    f"{found[picture].file}, and as {others[0].name} in {others[0].file}"
                )
        return found, absent

    def ours(self, found: dict[Path, Entry], labels: Path) -> dict[int, Entry]:
        """Those of the source's own frames."""
        entries = {self.frames[file]: entry for file, entry in found.items() if file in self.frames}
        if not entries:
            error = OtherSubset if found else InputError
            raise error(f"{labels} labels none of the pictures in {self.path}")
        return entries

    def size(self, frame: int) -> Size | None:
        """None for a broken picture, which is skipped and counted when its turn comes."""
        return picture_size(self.files[frame - 1])

    def labels(self, entries: dict[int, Entry]) -> Labels:
        """From entries in pixels, checked against the sizes of their pictures."""
        labels = collected({frame: entry.annotations for frame, entry in entries.items()})
        labels.horizons = {frame: e.horizon for frame, e in entries.items() if e.horizon}
        labels.files = list(dict.fromkeys(entry.file for entry in entries.values()))
        outside = []
        for frame, entry in entries.items():
            if (entry.annotations or entry.horizon) and (size := self.size(frame)):
                check_size(entry.file, entry.size, self.files[frame - 1], size)
                outside += np.any(centres(labels.at(frame).xywh) > size, axis=1).tolist()
        if 2 * sum(outside) > len(outside):
            raise InputError(
                f"{labels.files[0]}: most boxes lie outside their pictures; "
                "they were drawn at another size, or hold corners in place of sizes"
            )
        return labels

    def listed(self, entries: list[Entry], labels: Path) -> Labels:
        """From files that list many pictures. One of another subset may have none of them here."""
        found, absent = self.find(entries)
        used = {entry.file for picture, entry in found.items() if picture in self.frames}
        for entry in absent:
            if entry.file in used or not found:
                raise InputError(f"{entry.file} lists {entry.name}, which is not in {self.path}")
        return self.labels(self.ours(found, labels))

    def _picture(self, entry: Entry) -> tuple[int, Path | None]:
        for text in dict.fromkeys([entry.name, unquote(entry.name)]):
            name = PureWindowsPath(text)  # which splits on either kind of slash
            hints = (*plain(entry.file).parent.parts, entry.subset, *name.parent.parts)
            closeness, folders = self._nearest_folders(hints)
            # Tools drop a suffix, and pictures get converted.
            for stem in (name.stem, name.name):
                named = self._named.get(stem.lower(), {})
                files = [file for folder in folders & named.keys() for file in named[folder]]
                if files:
                    return closeness, _best_named(entry, name.name, files)
        return 0, None

    def _nearest_folders(self, hints: tuple[str, ...]) -> tuple[int, set[Path]]:
        """The folders whose paths share the most names with the hints, and how many."""
        if hints not in self._nearest:
            words = _words(hints)
            shared = {
                folder: (words & own).total()
                for folder, own in self._folders.items()
                if not (_SUBSETS & set(words - own) and _SUBSETS & set(own - words))
            }
            most = max(shared.values(), default=0)
            self._nearest[hints] = most, {f for f, count in shared.items() if count == most}
        return self._nearest[hints]


def check_size(labels: Path, stated: Size, picture: Path, size: Size) -> None:
    """Either the pictures were resized or the stated size is wrong, and nothing tells which."""
    if min(stated) > 0 and stated != size:
        raise InputError(
            f"{labels} is for pictures of {stated[0]}x{stated[1]}, but {picture} is "
            f"{size[0]}x{size[1]}; use the pictures that were labelled"
        )


def root_of(recording: ImageFolder) -> Path:
    path = plain(recording.path)
    return export_root(path if path.is_dir() else path.parent)


def plain(path: Path) -> Path:
    """Absolute and free of `..`, with its links kept: their names are the layout."""
    return Path(os.path.abspath(path))


def _words(parts: tuple[str, ...]) -> Counter[str]:
    return Counter(subset_of(part) or part.lower() for part in parts if part)


def _best_named(entry: Entry, name: str, files: list[Path]) -> Path:
    def doubt(file: Path) -> tuple[bool, bool, bool, int]:
        same_stem = file.stem in (name, Path(name).stem)
        return file.name != name, file.name.lower() != name.lower(), not same_stem, len(file.parts)

    best, *others = sorted(files, key=lambda file: (doubt(file), file))
    if others and doubt(others[0]) == doubt(best):
        raise InputError(f"{entry.file}: {entry.name} could be {best} or {others[0]}")
    return best


def check_stream_size(labels: Path, stated: Size, recording: Recording) -> None:
    """Against the first picture, for labels that state one size for all."""
    if min(stated) > 0:
        for _, image in recording.images("reading labels"):
            return check_size(labels, stated, recording.path, (image.shape[1], image.shape[0]))
    return None
