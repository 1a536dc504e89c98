"""Finding a lens model that fits the picture: the camera's own calibration, or the rig file's."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.settings import CameraSettings

_PINHOLE_MODELS = ("", "plumb_bob", "rational_polynomial", "radtan")
_FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt")
_PINHOLE_TERMS = 14  # the most that OpenCV takes
_FISHEYE_TERMS = 4
_OFF_CENTRE = 0.15  # of the picture; a lens's axis is within a few hundredths of the middle
_SAME_SHARE = 0.1  # A matrix for another size is off by about the same share both ways.
_ZOOM_ERROR = (0.05, 0.08)  # one sigma of a measured zoom: as a share, and as one of its log
_ROUNDING_PX = 1  # A scaled picture's sides are whole numbers.


@dataclass(frozen=True)
class Calibration:
    """What a CameraInfo says. Matrices are flat, row by row."""

    size: tuple[int, int]
    matrix: tuple[float, ...]  # K
    distortion: tuple[float, ...] = ()
    model: str = ""
    rectification: tuple[float, ...] = (0.0,) * 9  # R
    projection: tuple[float, ...] = (0.0,) * 12  # P
    binning: tuple[int, int] = (0, 0)
    window: tuple[int, int, int, int] = (0, 0, 0, 0)  # x, y, width and height; zeros mean all

    @property
    def picture_size(self) -> tuple[int, int]:
        width = (self.window[2] or self.size[0]) // max(self.binning[0], 1)
        height = (self.window[3] or self.size[1]) // max(self.binning[1], 1)
        return width, height

    @property
    def is_calibrated(self) -> bool:
        return self.matrix[0] > 0 and self.matrix[4] > 0


@lru_cache(maxsize=32)
def fitting_optics(
    name: str,
    camera: CameraSettings,
    calibration: Calibration | None,
    picture: PictureFormat | None,
) -> Optics:
    """With no `picture`, it is taken to be as the calibration or the rig file describes it."""
    optics = _unzoomed(name, camera, calibration, picture)
    if not picture or picture.zoom == 1:
        return optics
    matrix = optics.matrix * (picture.zoom, picture.zoom, 1)
    error = math.hypot(_ZOOM_ERROR[0], _ZOOM_ERROR[1] * math.log(picture.zoom))
    return replace(optics, matrix=matrix, focal_error=error)


def _unzoomed(
    name: str,
    camera: CameraSettings,
    calibration: Calibration | None,
    picture: PictureFormat | None,
) -> Optics:
    faults = []
    if calibration and calibration.is_calibrated:
        try:
            return _calibrated(calibration, picture)
        except InputError as error:
            faults.append(str(error))
    stated = (camera.width, camera.height)
    sizes = [
        picture.size if picture else None,
        calibration.picture_size if calibration else None,
        stated,
    ]
    size = next((size for size in sizes if size and all(size)), None)
    if camera.fov_deg and size:
        try:
            optics = Optics.of_view(stated if all(stated) else size, camera.fov_deg)
            return _scaled(optics, size, "the rig file")
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError(f"{name} has no usable calibration: {', and '.join(faults)}")
    raise InputError(
        f"{name} has no calibration; give its fov_deg, width and height in the rig file"
    )


def _calibrated(calibration: Calibration, picture: PictureFormat | None) -> Optics:
    if not all(calibration.size) and picture:  # Some drivers fill in only the matrix.
        calibration = replace(calibration, size=picture.size)
    if not all(calibration.picture_size):
        raise InputError("its camera_info gives no size")
    optics = _rectified(calibration) if picture and picture.rectified else _raw(calibration)
    if not np.isfinite([*optics.matrix.flat, *optics.distortion]).all():
        raise InputError("its camera_info holds NaN or infinity")
    _check_centre(calibration)
    matrix = optics.matrix.copy()
    matrix[:2, 2] += 0.5 - np.array(calibration.window[:2])  # ROS counts from pixel centres.
    matrix[:2] /= np.maximum(calibration.binning, 1)[:, None]
    optics = replace(optics, matrix=matrix, is_calibrated=True)
    return _scaled(optics, picture.size, "its camera_info") if picture else optics


def _raw(calibration: Calibration) -> Optics:
    model = calibration.model.lower()
    if model not in _PINHOLE_MODELS + _FISHEYE_MODELS and any(calibration.distortion):
        raise InputError(f"its camera_info has the unknown distortion model {calibration.model!r}")
    fisheye = model in _FISHEYE_MODELS
    terms = _FISHEYE_TERMS if fisheye else _PINHOLE_TERMS
    distortion = np.concatenate([calibration.distortion, np.zeros(terms)])[:terms]
    matrix = np.array(calibration.matrix, float).reshape(3, 3)
    return Optics(calibration.picture_size, matrix, distortion, fisheye)


def _rectified(calibration: Calibration) -> Optics:
    """A driver that rectifies for itself may leave P and R empty."""
    matrix = np.array(calibration.projection, float).reshape(3, 4)[:, :3]
    if not (matrix[0, 0] > 0 and matrix[1, 1] > 0):
        matrix = np.array(calibration.matrix, float).reshape(3, 3)
    rotation = np.reshape(calibration.rectification, (3, 3))
    is_rotation = np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01)
    return Optics(
        calibration.picture_size, matrix, rectification=rotation if is_rotation else np.eye(3)
    )


def _check_centre(calibration: Calibration) -> None:
    """Some drivers write the present size over the one that the matrix was made for."""
    centre = np.array([calibration.matrix[2], calibration.matrix[5]])
    off = centre / calibration.size - 0.5
    if np.abs(off).min() > _OFF_CENTRE and abs(off[0] - off[1]) < _SAME_SHARE * max(1, *off):
        raise InputError(
            f"its camera_info says {_shown(calibration.size)}, but has a matrix for about "
            f"{_shown(tuple((2 * centre + 1).round().astype(int)))}"
        )


def _scaled(optics: Optics, size: tuple[int, int], source: str) -> Optics:
    """A picture of another shape is cropped or squashed, and nothing tells which."""
    (small_width, small_height), (width, height) = sorted([optics.size, size])
    slip = abs(small_width * height - small_height * width) / max(width, height)
    if slip > _ROUNDING_PX:
        raise InputError(
            f"its picture is {_shown(size)}, but {source} is for {_shown(optics.size)}"
        )
    scale = np.array([size[0] / optics.size[0], size[1] / optics.size[1], 1])
    return replace(optics, size=size, matrix=optics.matrix * scale[:, None])


def _shown(size: tuple[int, ...]) -> str:
    return f"{size[0]}x{size[1]}"
