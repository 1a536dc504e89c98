"""The Detector and the Tracker of each `method`, put together from the settings."""

from collections.abc import Iterator
from functools import partial, reduce
from pathlib import Path

from seatrack_ros.bof.lesson_book import LessonBook
from seatrack_ros.bof.paper import PaperTracker, paper_vocabulary
from seatrack_ros.bof.words import Words
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.detections import Detections
from seatrack_ros.detection.close_look import vessels_near
from seatrack_ros.detection.detector import Detector, NoDetector
from seatrack_ros.detection.guided import GuidedDetector, load_overview, load_words, model_folder
from seatrack_ros.detection.occasional import LateBoxesDetector, OwnModelDetector
from seatrack_ros.detection.outside import OutsideDetector
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.own_model import OwnModel
from seatrack_ros.detection.paper_detector import PaperDetector
from seatrack_ros.detection.side_by_side import SideBySide
from seatrack_ros.following.followers import new_bridge
from seatrack_ros.following.reboxing import VesselFinder
from seatrack_ros.imaging.turning import quarter_turns
from seatrack_ros.settings import SHIPPED_MODELS, Settings
from seatrack_ros.tracking.belief import Belief
from seatrack_ros.tracking.bridge import Bridge
from seatrack_ros.tracking.identities import Reidentifier
from seatrack_ros.tracking.interim import SEARCH_EVERY_S, Interim
from seatrack_ros.tracking.model import MODEL_FILE, TrackModel
from seatrack_ros.tracking.multi_target import MultiTargetTracker
from seatrack_ros.tracking.one_region import OneRegionTracker
from seatrack_ros.tracking.teaching import Teaching
from seatrack_ros.tracking.tracker import NoTracker, Tracker


class Method:
    measures_motion = False
    skips_repeats = False  # whether a picture that comes again goes to `Tracker.hold`
    overview: Overview | None = None  # if it has one loaded

    def __init__(self, detector: Detector, tracker: Tracker) -> None:
        self.detector = detector
        self.tracker = tracker

    def weighed(self, grey: Array, detections: Detections) -> Detections:
        """A still's detections, after the words have had their say."""
        return detections

    def retune(self, settings: Settings) -> bool:
        """Take new settings and keep the tracks, if that can be done."""
        return False


class GuidedMethod(Method):
    def __init__(
        self,
        settings: Settings,
        ids: Iterator[int],
        detector: Detector | None,
        tracker: Tracker | None,
    ) -> None:
        self._own_detector = GuidedDetector(settings.guided)
        self.overview = self._own_detector.overview
        self._words = load_words(settings.guided)
        self._is_alone = detector is None
        self._own_tracker = new_tracker(settings, ids, self._words, self._is_alone)
        self._own_settings = settings.own
        super().__init__(
            _chosen_detector(settings, self._own_detector, detector), tracker or self._own_tracker
        )
        self.measures_motion = settings.tracking.camera_motion
        self.skips_repeats = detector is None  # Another program may say more of the same picture.

    def weighed(self, grey: Array, detections: Detections) -> Detections:
        tracker = self._own_tracker
        detections = self._words.weighed(grey, detections, tracker.reidentifier.looks_a_frame)
        return tracker.teaching.weighed(grey, detections)

    def retune(self, settings: Settings) -> bool:
        if settings.own != self._own_settings or not self._own_detector.retune(settings.guided):
            return False
        tracker = self._own_tracker
        tracker.min_score = settings.guided.min_score
        tracker.belief.settings = settings.tracking
        tracker.interim.longest_s = _search_every_s(settings, self._is_alone)
        tracker.bridge.longest_s = settings.tracking.bridge_s
        tracker.reidentifier.looks_a_frame = settings.guided.sift_windows
        self.measures_motion = settings.tracking.camera_motion
        return True


def new_tracker(
    settings: Settings, ids: Iterator[int], words: Words, alone: bool = True
) -> MultiTargetTracker:
    """`alone`: no other program feeds it, whose boxes would count in every frame."""
    own = model_folder(settings.guided) / MODEL_FILE
    model = TrackModel.load(own if own.exists() else SHIPPED_MODELS / MODEL_FILE)
    lessons = Path(settings.guided.lessons).expanduser() if settings.guided.lessons else None
    return MultiTargetTracker(
        Belief(model.log_odds, settings.tracking),
        Reidentifier(words, settings.guided.sift_windows),
        Teaching(LessonBook(lessons)),
        Bridge(new_bridge, settings.tracking.bridge_s),
        Interim(_search_every_s(settings, alone)),
        ids,
        settings.guided.min_score,
    )


def _search_every_s(settings: Settings, alone: bool) -> float:
    outruns_searches = settings.own.model and settings.own.rate_hz > 1 / SEARCH_EVERY_S
    in_turn = alone and settings.guided.scan_in_turn and not outruns_searches
    return SEARCH_EVERY_S if in_turn else 0.0


def _chosen_detector(settings: Settings, ours: Detector, given: Detector | None) -> Detector:
    if isinstance(given, OutsideDetector) and not settings.input.wait_for_boxes:
        given = LateBoxesDetector(given)
    others = [given] if given else []
    if settings.own.model:
        others.append(OwnModelDetector(OwnModel(settings.own, settings.guided), settings.own))
    return reduce(SideBySide, [ours, *others] if settings.own.beside or not others else others)


def vessel_finder(settings: Settings, loaded: Overview | None = None) -> VesselFinder | None:
    """What re-boxes a designated vessel, in any method."""
    if settings.follower.kind != "filter" or not settings.guided.overview_hz:
        return None
    overview = loaded or load_overview(settings.guided)
    if overview is None:
        return None
    return partial(vessels_near, overview, quarter_turns(settings.input.roll_deg))


def new_method(
    settings: Settings, ids: Iterator[int], detector: Detector | None, tracker: Tracker | None
) -> Method:
    if settings.method == "guided":
        return GuidedMethod(settings, ids, detector, tracker)
    if settings.method == "paper":
        stills, stream = (PaperTracker(settings, paper_vocabulary(settings)) for _ in range(2))
        return Method(PaperDetector(stills), OneRegionTracker(stream, ids))
    return Method(NoDetector(), NoTracker())
