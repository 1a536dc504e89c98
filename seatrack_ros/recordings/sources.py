"""Opening a SOURCE: a bag, a video, an image, a folder that holds one of them, or a camera."""

import re
from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.addresses import is_live, read_address
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.cameras import band_names
from seatrack_ros.recordings.exports import open_export, sequence_info, unwrapped
from seatrack_ros.recordings.folders import IMAGE_SUFFIXES, ImageFolder, image_files
from seatrack_ros.recordings.live.camera import LiveCamera
from seatrack_ros.recordings.live.connection import RemoteVideo
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.storage.parts import is_bag_file
from seatrack_ros.recordings.videos import Video

DEFAULT_FPS = 25.0
IMAGE_FOLDERS = ("img", "img1", "images", "color")
_NOTES_SUFFIXES = {".csv", ".json", ".md", ".srt", ".txt", ".vtt", ".xml", ".yaml"}
_LOGIN = re.compile(r":.*@")


def open_source(
    path: Path | str, topic: str = "", band: str = "", fps: float = DEFAULT_FPS
) -> Recording:
    """Open a source. `band` picks among its cameras; `fps` serves where none is recorded."""
    if is_live(str(path)):
        return _open_address(str(path), topic, fps)
    path = Path(path).expanduser()
    if not path.exists():
        if _LOGIN.search(str(path)):  # It is not shown, as it seems to hold a password.
            raise InputError("the source is no file; a camera's address starts as rtsp:// does")
        raise InputError(f"{path} does not exist")
    if (path.is_file() and is_bag_file(path)) or (path / "metadata.yaml").is_file():
        return Bag(path, topic, band, fps)
    if path.is_file():
        is_image = path.suffix.lower() in IMAGE_SUFFIXES
        return ImageFolder(path, [path], fps) if is_image else Video(path, fps, topic)
    for name in band_names(band):
        if name not in IMAGE_FOLDERS and (path / name).is_dir() and _holds_frames(path / name):
            return open_source(path / name, topic, "", fps)
    path = unwrapped(path)
    fps = sequence_info(path).fps or fps
    if export := open_export(path, band, fps):
        return export
    for folder in [*(path / name for name in IMAGE_FOLDERS), path]:
        if folder == path and (videos := _videos(path)):
            return Video(videos[0], fps, topic)
        if folder.is_dir() and (files := image_files(folder)):
            return ImageFolder(folder, files, fps)
    if any(is_bag_file(file) and ".bag" not in file.suffixes for file in path.iterdir()):
        return Bag(path, topic, band, fps)
    raise InputError(f"{path} holds no images, video.* or bag")


def files_of(recording: Recording) -> list[Path]:
    """The files that a recording is read from."""
    if isinstance(recording, LiveCamera | RemoteVideo):
        return []
    if isinstance(recording, ImageFolder):
        return recording.files
    if recording.path.is_file():
        return [recording.path]
    return [recording.path / "metadata.yaml", *filter(is_bag_file, recording.path.iterdir())]


def _open_address(source: str, stream: str, fps: float) -> Recording:
    address = read_address(source)
    camera = LiveCamera(address, fps)
    camera.await_connection()
    return RemoteVideo(address, fps, stream) if camera.receiver.is_file else camera


def _videos(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("video.*") if file.suffix not in _NOTES_SUFFIXES)


def _holds_frames(folder: Path) -> bool:
    return bool(_videos(folder)) or any(
        file.name in IMAGE_FOLDERS or file.suffix.lower() in IMAGE_SUFFIXES or is_bag_file(file)
        for file in folder.iterdir()
    )
