"""Whether a label file's frame 7 is the seventh picture, or the one named 000007."""

import re
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.recording import Recording, log

_LEAST_NAMED = 0.5  # of the labelled frames; some pictures may have been deleted since


def stated_numbering(comments: list[str]) -> str:
    """`name` or `order`, from a line `# frames: by name`."""
    found = re.search(r"# frames: by (name|order)", "\n".join(comments))
    return found[1] if found else ""


def numbers_in_names(recording: Recording | None) -> dict[int, int]:
    """Each picture's frame by the number in its name, where names differ in nothing else."""
    if not isinstance(recording, ImageFolder):
        return {}
    names = [re.fullmatch(r"(.*?)(\d{1,18})", file.stem, re.ASCII) for file in recording.files]
    frames = {int(name[2]): frame for frame, name in enumerate(names, 1) if name}
    alike = len({name and name[1] for name in names}) == 1
    return frames if alike and len(frames) == len(names) else {}


def frames_by_order(
    path: Path, numbers: Array, recording: Recording | None, stated: str, usual: str
) -> Array:
    """The recording's frame for each of a file's numbers; 0 where that picture is gone.

    `stated` is the numbering that the file states, and `usual` that of files like it.
    """
    named = numbers_in_names(recording)
    if stated == "name" and not named:
        raise InputError(f"{path} numbers frames by name, so it needs its numbered pictures")
    if isinstance(recording, ImageFolder) and named and len(numbers):
        by_name = np.array([named.get(number, 0) for number in numbers.tolist()])
        if not np.array_equal(by_name, numbers):
            numbering = stated or _likely_numbering(
                path, set(numbers.tolist()), named, recording, usual
            )
            if numbering == "name":
                _check_presence(path, numbers[by_name == 0], len(numbers))
                return by_name
    if 0 in numbers:
        raise InputError(f"{path} has a frame 0, but frames count from 1; add 1 to each frame")
    return numbers


def _likely_numbering(
    path: Path, numbers: set[int], named: dict[int, int], folder: ImageFolder, usual: str
) -> str:
    first = min(named)
    within_names = first <= min(numbers) and max(numbers) <= max(named)
    if not within_names or len(numbers & named.keys()) < _LEAST_NAMED * len(numbers):
        return "order"
    if min(numbers) < 1 or max(numbers) > len(named):
        return "name"
    if usual or not folder.files[0].stem.isdigit():
        return usual or "order"
    if path.parent.name == "gt" and path.with_name("labels.txt").is_file():  # CVAT's export
        return "name"
    if first == 0 and max(named) == len(named) - 1:  # Pictures count from 0, and MOT from 1.
        return "order"
    if path.parent.name == "gt" and folder.files[0].parent.name == "img1":  # MOTChallenge's own
        return "name"
    raise InputError(
        f"{path}: its frames may count the pictures or be their names ({folder.files[0].name} to "
        f"{folder.files[-1].name}); add a first line `# frames: by order` or `# frames: by name`"
    )


def _check_presence(path: Path, absent: Array, rows: int) -> None:
    if len(absent) == rows:
        raise InputError(f"{path} numbers frames by name, but no picture is named {absent[0]}")
    if len(absent):
        log.warning(
            "%s: left out %d box(es) with no picture, as in frame %d", path, len(absent), absent[0]
        )
