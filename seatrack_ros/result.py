"""What one camera makes of one frame."""

from dataclasses import dataclass, field

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.health import Health
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.keypoints import Keypoints, no_matches


@dataclass(frozen=True)
class Result:
    """In the image's own pixels, however the camera is mounted."""

    grey: Array
    tracks: Boxes = field(default_factory=Boxes.of)  # confirmed, and measured in this frame
    predictions: Boxes = field(default_factory=Boxes.of)  # confirmed, and coasting
    horizon: Horizon | None = None
    keypoints: Keypoints = field(default_factory=Keypoints)
    matches: Array = field(default_factory=no_matches)
    trails: dict[int, Array] = field(default_factory=dict)
    designated: int | None = None  # the id that the user chose to follow
    motion: Array | None = None  # of the picture since the last frame, as given or measured
    health: Health = Health()  # No tracks means a clear sea only if `health.watching`.
