"""Opening a SOURCE: a bag, a video, an image, or a folder that holds one of them."""

from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.folders import IMAGE_SUFFIXES, ImageFolder, image_files
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.videos import Video

DEFAULT_FPS = 25.0
IMAGE_FOLDERS = ("img", "img1", "images", "color")
_BAG_SUFFIXES = {".bag", ".mcap", ".db3"}


def open_source(
    path: Path | str, topic: str = "", band: str = "", fps: float = DEFAULT_FPS
) -> Recording:
    """Open a source. `band` picks among a bag's cameras; `fps` serves where none is recorded."""
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.suffix.lower() in _BAG_SUFFIXES or (path / "metadata.yaml").is_file():
        return Bag(path, topic, band, fps)
    if path.is_file():
        is_image = path.suffix.lower() in IMAGE_SUFFIXES
        return ImageFolder(path, [path], fps) if is_image else Video(path, fps)
    for folder in [*(path / name for name in IMAGE_FOLDERS), path]:
        if folder == path and (videos := sorted(path.glob("video.*"))):
            return Video(videos[0], fps)
        if folder.is_dir() and (files := image_files(folder)):
            return ImageFolder(folder, files, fps)
    if band and (path / band).is_dir():
        return open_source(path / band, topic, "", fps)
    if any(file.suffix in (".mcap", ".db3") for file in path.iterdir()):
        return Bag(path, topic, band, fps)
    raise InputError(f"{path} holds no images, video.* or bag")


def files_of(recording: Recording) -> list[Path]:
    """The files that a recording is read from."""
    if isinstance(recording, ImageFolder):
        return recording.files
    if recording.path.is_file():
        return [recording.path]
    stored = [file for file in recording.path.iterdir() if _BAG_SUFFIXES & set(file.suffixes)]
    return [recording.path / "metadata.yaml", *stored]
