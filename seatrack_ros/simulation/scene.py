"""A sea, its vessels and a moving camera: pictures and their labels at any time."""

from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, areas, clipped
from seatrack_ros.simulation.backdrop import Backdrop
from seatrack_ros.simulation.palettes import Palette
from seatrack_ros.simulation.sensors import expose
from seatrack_ros.simulation.vessels import Vessel, draw_vessel
from seatrack_ros.simulation.view import Lens, View


@dataclass(frozen=True)
class Motion:
    """A camera that swings about a resting attitude. Angles are yaw, pitch and roll in radians."""

    height_m: float
    rest: tuple[float, float, float] = (0.0, 0.0, 0.0)
    swing: tuple[float, float, float] = (0.0, 0.0, 0.0)
    periods_s: tuple[float, float, float] = (14.0, 4.3, 6.1)
    heave_m: float = 0.0

    def view(self, lens: Lens, time_s: float) -> View:
        swung = np.sin(2 * np.pi * time_s / np.array(self.periods_s)) * self.swing
        yaw, pitch, roll = (swung + self.rest).tolist()
        return View(lens, self.height_m + self.heave_m * np.sin(1.2 * time_s), (yaw, pitch, roll))


@dataclass(frozen=True)
class Shot:
    image: Array
    targets: Boxes
    ignored: Boxes  # mostly hidden, or mostly out of the picture
    contrasts: Array  # of each target, in units of the sensor's noise
    water: Array
    view: View


@dataclass
class Scene:
    seed: int
    backdrop: Backdrop
    motion: Motion
    lenses: dict[str, Lens]  # by band
    palettes: dict[str, Palette]
    vessels: list[Vessel] = field(default_factory=list)
    fps: float = 25.0
    raw_thermal: bool = True

    @property
    def own_speed(self) -> float:
        return self.vessels[0].own_speed if self.vessels else 0.0

    def shoot(self, band: str, index: int, view: View | None = None) -> Shot:
        """Frame `index`, from 0, as the scene's own camera sees it or from another view."""
        time_s, colours = index / self.fps, self.palettes[band]
        view = view or self.motion.view(self.lenses[band], time_s)
        picture, water = self.backdrop.render(view, colours, time_s)
        owners = np.zeros(water.shape, np.int16)
        sightings = {}
        far_first = np.argsort([-np.hypot(*vessel.position(time_s)) for vessel in self.vessels])
        for k in far_first:
            if seen := draw_vessel(picture, self.vessels[k], view, self.backdrop, colours, time_s):
                owners[seen.region][seen.cover > 0.3] = k + 1
                sightings[int(k) + 1] = seen
        whole = np.reshape([seen.box for seen in sightings.values()], (-1, 4))
        boxes = Boxes.of(clipped(whole, water.shape), list(sightings)).rounded()
        unhidden = [
            ((owners[seen.region] == identity).sum() + 1) / ((seen.cover > 0.3).sum() + 1)
            for identity, seen in sightings.items()
        ]
        clear = unhidden * areas(boxes.xywh) / areas(whole) > 0.4
        contrasts = np.array([seen.contrast for seen in sightings.values()]) / colours.noise
        image = expose(
            picture, colours.noise, self.raw_thermal and colours.thermal, self.seed, index
        )
        ignored = boxes[~clear & (areas(boxes.xywh) > 0)]
        return Shot(image, boxes[clear], ignored, contrasts[clear], water & (owners == 0), view)
