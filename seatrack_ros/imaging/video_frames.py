"""PyAV's frames as decoded images, at their full depth."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.pixels import MAX_PIXELS, standardised

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}  # refuses a huge frame before making room for it
_QUARTER_TURN_DEG = 90


class FrameConverter:
    """Keeps FFmpeg's conversion tables from frame to frame. For one thread at a time."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def image(self, frame: av.VideoFrame) -> Array:
        """Turned as the video says that it is to be shown."""
        if frame.is_corrupt:
            raise BadFrame("the video frame is broken")
        try:
            image = standardised(self._pixels(frame))
        except (av.FFmpegError, ValueError) as error:
            raise BadFrame(f"cannot convert a video frame from {frame.format.name}") from error
        return np.ascontiguousarray(np.rot90(image, round(frame.rotation / _QUARTER_TURN_DEG)))

    def _pixels(self, frame: av.VideoFrame) -> Array:
        layout = frame.format
        first = layout.components[0]
        deep = first.bits > 8 or "16" in layout.name  # Bayer formats share their bits out.
        if layout.name.startswith("grayf32"):
            return frame.to_ndarray()
        if layout.name == "gray" or (deep and _has_luma_plane(layout)):
            return _luma(frame)  # Conversion would clip counts to the range of television.
        target = "rgb48le" if deep else "bgr24"
        pixels = self._reformatter.reformat(frame, format=target, threads=1).to_ndarray()
        return pixels[..., ::-1] if deep else pixels


def _has_luma_plane(layout: av.VideoFormat) -> bool:
    alone = sum(component.plane == 0 for component in layout.components) == 1
    return alone and not layout.is_rgb and layout.components[0].bits <= 16


def _luma(frame: av.VideoFrame) -> Array:
    deep = frame.format.components[0].bits > 8
    sample = np.dtype((">" if frame.format.is_big_endian else "<") + ("u2" if deep else "u1"))
    plane = frame.planes[0]
    view: Array = np.ndarray(
        (frame.height, frame.width),
        sample,
        memoryview(plane),
        0,
        (plane.line_size, sample.itemsize),
    )
    return view.astype(sample.newbyteorder("="))
