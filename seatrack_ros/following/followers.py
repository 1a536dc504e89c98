"""The followers that `follower.kind` can name."""

from seatrack_ros.bof.paper import PaperTracker
from seatrack_ros.following.correlation import CorrelationFollower, Design
from seatrack_ros.following.features import convolution
from seatrack_ros.following.filters import KernelFilter, WeightedFilter
from seatrack_ros.following.follower import Follower
from seatrack_ros.following.klt import KltFollower
from seatrack_ros.following.pretrained import first_layer
from seatrack_ros.following.reboxing import ReboxingFollower, VesselFinder
from seatrack_ros.settings import Settings

# A look changes slowly, so one frame in four teaches as much as all, and leaves time for the box.
DEFAULT_DESIGN = Design(learns_every=4, rate=0.04)


def new_follower(settings: Settings, find_vessels: VesselFinder | None = None) -> Follower:
    kind = settings.follower.kind
    if kind == "klt":
        return KltFollower()
    if kind == "sift":
        return PaperTracker(settings, None)
    if kind == "filter":
        return ReboxingFollower(DEFAULT_DESIGN, find_vessels)
    return CorrelationFollower(published_design(settings.follower.weights, kind == "cnn_kernel"))


def published_design(weights: str, kernelized: bool) -> Design:
    """The 2017 paper's settings: a fixed size, and learning in every frame."""
    return Design(
        features=convolution(*first_layer(weights)),
        new_filter=KernelFilter if kernelized else WeightedFilter,
        penalty=1.0,
        rate=0.0075,
        cells=48,
        reshapes=False,
        learns_above=0.0,
        lost_below=0.0,
        searches=False,
        inertia=0.0,
    )


def new_bridge() -> Follower:
    """A cheap filter for the few frames in which the detector misses a track."""
    design = Design(
        cells=24, least_context_px=24.0, reshapes=False, lost_below=0.45, searches=False
    )
    return CorrelationFollower(design)
