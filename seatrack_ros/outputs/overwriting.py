"""No output lands on an input, on another output, or on anyone's labels."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_head
from seatrack_ros.core.parameters import parameters
from seatrack_ros.core.yaml_files import read_yaml
from seatrack_ros.recordings.exports import LABEL_FOLDERS
from seatrack_ros.recordings.folders import IMAGE_SUFFIXES
from seatrack_ros.recordings.label_search import SEQUENCE_NAMES, own_label_file
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.sources import files_of
from seatrack_ros.recordings.truth import has_labels
from seatrack_ros.settings import SHIPPED_MODELS, Settings

_MODEL_FILES = ("*.onnx", "*.npz", "*.safetensors", "config.json", "tracks.json")
_LABEL_NAMES = re.compile(
    r"((.*\.)?gt|groundtruth.*|ignore|labels|classes)\.txt(\.orig\d*)?|annotations\.json"
    r"|seqinfo\.ini|data(set)?\.yaml|.*\.(label|tag|names|xml|coco\.json)"
)
_LABEL_CONTENT = re.compile(
    rb'<annotation|"(images|annotations|categories|licenses|shapes)"\s*:'
    rb"|^# (labelled frames|started from labels|frames: by)"
    rb"|^[-\d.e]+([,;\t ]+[-\d.e]+){3}",
    re.MULTILINE,
)
_OUR_RESULTS = re.compile(
    rb"\d+,-?\d+,(-?\d+\.\d\d,){4}\d\.\d{4},-1,-1,-1\n|method,frame,|<!doctype html>"
    rb'|\{\s*"format": "seatrack-'
)


def refuse_overwriting(
    outputs: Iterable[Path | None],
    inputs: Iterable[Path | None],
    recordings: Iterable[Recording] = (),
) -> None:
    """Call it before the work starts. `recordings` are inputs too."""
    paths = [path for path in outputs if path]
    recordings = list(recordings)
    refuse_inputs(paths, [*inputs, *(file for one in recordings for file in files_of(one))])
    for path in paths:
        if path.is_file() and any(map(_holds_labels, (path.absolute(), _real(path)))):
            raise InputError(f"{path} holds labels, which are never overwritten; name another file")
        for recording in recordings:
            if _would_be_labels(path, recording) and has_labels(recording):
                raise InputError(
                    f"{path} would change the labels of {recording.path}; name another"
                )


def refuse_inputs(outputs: list[Path], inputs: Iterable[Path | None]) -> None:
    """By what each file is, and not by its name: links give it several."""
    # A device such as /dev/null loses nothing.
    files = [path for path in outputs if path.is_file() or not path.exists()]
    taken = {_identity(path) for path in inputs if path}
    for path in files:
        if _identity(path) in taken:
            raise InputError(f"{path} is already an input or an output of this run; name another")
        taken.add(_identity(path))


def files_in_settings(settings: Settings) -> Iterator[Path]:
    """The mask, the models, the rig file: whatever a setting names, and the shipped models."""
    texts = (v for _, v, entry in parameters(settings) if v and not entry.metadata["choices"])
    for name in [str(SHIPPED_MODELS), *(text for text in texts if isinstance(text, str))]:
        path = Path(os.path.expanduser(name))
        if os.path.isdir(path):
            yield from (file for pattern in _MODEL_FILES for file in path.glob(pattern))
        elif os.path.isfile(path):
            yield path
    if settings.input.rig and os.path.isfile(os.path.expanduser(settings.input.rig)):
        yield from rig_files(settings.input.rig)


def rig_files(name: str | Path) -> list[Path]:
    """A rig file and its URDF."""
    path = Path(name).expanduser()
    urdf = read_yaml(path).get("urdf")
    return [path, path.parent / os.path.expanduser(str(urdf))] if urdf else [path]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int] | Path:
    real = _real(path)
    if not real.exists():
        return real
    status = real.stat()
    return status.st_dev, status.st_ino


def _holds_labels(path: Path) -> bool:
    """By its name, its place or its content. Rows of boxes that we did not write may be labels."""
    if _LABEL_NAMES.fullmatch(path.name.lower()):
        return True
    if path.name == "horizon.txt" and path.with_name("gt.txt").exists():
        return True
    head = read_head(path)
    if _OUR_RESULTS.match(head) or b"\0" in head:
        return False
    if not head and path.suffix == ".txt":  # YOLO's word for an empty picture
        in_store = any(folder.name.lower() in LABEL_FOLDERS for folder in path.parents[:2])
        return in_store or any(path.with_suffix(end).exists() for end in IMAGE_SUFFIXES)
    return bool(_LABEL_CONTENT.search(head))


def _would_be_labels(path: Path, recording: Recording) -> bool:
    own = own_label_file(recording)
    names = [
        *(SEQUENCE_NAMES if own.name == "gt.txt" else [own.name]),
        "ignore.txt",
        "gt/ignore.txt",
    ]
    return _real(path) in {_real(own.parent / name) for name in names}
