"""One frame, as a Detector and a Tracker are shown it."""

from dataclasses import dataclass, replace

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.imaging.turning import Turn, quarter_turns
from seatrack_ros.settings import Settings


@dataclass(frozen=True)
class Step:
    image: Array  # as it came
    own_grey: Array  # that, in 8 bits
    turn: Turn  # from the image's own pixels to the upright ones, which all else here is in
    pyramid: Pyramid  # of the grey
    colour: Array | None  # BGR, if the camera's colours are true
    stamp_ns: int
    elapsed_s: float  # since the last step
    motion: Array | None = None  # 3x3, from the last step's pixels to these; None: not known

    @property
    def grey(self) -> Array:
        return self.pyramid[0]

    def after(self, skipped: "Step") -> "Step":
        """With the time and the motion of the step before it too."""
        motion = None
        if self.motion is not None and skipped.motion is not None:
            motion = self.motion @ skipped.motion
        return replace(self, elapsed_s=self.elapsed_s + skipped.elapsed_s, motion=motion)


def upright_step(
    image: Array, grey: Array, settings: Settings, stamp_ns: int = 0, elapsed_s: float = 0.0
) -> Step:
    if grey is image:  # Tracking looks back at this frame, and a caller may reuse its buffer.
        grey = grey.copy()
    turn = Turn(quarter_turns(settings.input.roll_deg), grey.shape)
    has_colour = image.ndim == 3 and settings.band == "vis"  # A thermal camera's is a palette.
    colour = turn.image(image) if has_colour else None
    return Step(image, grey, turn, Pyramid(turn.image(grey)), colour, stamp_ns, elapsed_s)
