"""The default Detector: the overview for vessels, and the scout for what is too small for it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.bof.site import SITE_FILE, SiteWords
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.bof.words import Words
from seatrack_ros.core.boxes import Boxes, iou
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.detection.merging import merged
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.overview_scan import OverviewScan
from seatrack_ros.detection.scan import Scan
from seatrack_ros.detection.scout import Scout
from seatrack_ros.detection.search import Search
from seatrack_ros.detection.specks import with_tight_specks
from seatrack_ros.detection.stored_networks import quickest
from seatrack_ros.detection.survey import survey
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.steady_horizon import SteadyHorizon
from seatrack_ros.imaging.step import Step
from seatrack_ros.settings import SHIPPED_MODELS, GuidedSettings

SCOUT_FILE, OVERVIEW_FILE, WORDS_FILE = "scout.onnx", "overview.onnx", "words.npz"
_LOADED_WITH = "model", "provider", "threads", "lessons"
_HELD_IOU = 0.5


def model_folder(settings: GuidedSettings) -> Path:
    return Path(settings.model).expanduser() if settings.model else SHIPPED_MODELS


def load_words(settings: GuidedSettings) -> Words:
    folder = model_folder(settings)
    site = SiteWords.load(folder / SITE_FILE) if (folder / SITE_FILE).exists() else None
    return Words(Vocabulary.load(folder / WORDS_FILE, "guided"), site)


def load_overview(settings: GuidedSettings) -> Overview | None:
    """None for a folder from before there was one."""
    path = quickest(model_folder(settings) / OVERVIEW_FILE, settings.provider)
    return Overview(path, settings.provider, settings.threads) if path.exists() else None


class GuidedDetector:
    def __init__(self, settings: GuidedSettings) -> None:
        self.settings = settings
        path = quickest(model_folder(settings) / SCOUT_FILE, settings.provider)
        self.scout = Scout(path, settings.provider, settings.threads)
        self.overview = load_overview(settings)
        self.reset()

    def reset(self) -> None:
        self._scan = Scan()
        self._overview_scan = OverviewScan()
        self._horizon = SteadyHorizon()
        self._passed: Step | None = None  # the frames since the last search, as one step

    def retune(self, settings: GuidedSettings) -> bool:
        """Take new settings, unless they need the models to be loaded again."""
        if any(getattr(settings, name) != getattr(self.settings, name) for name in _LOADED_WITH):
            return False
        self.settings = settings
        return True

    def detect(self, step: Step, expected: Expected) -> Detections:
        self._horizon.carry(step.grey, step.motion, step.elapsed_s)
        step = step.after(self._passed) if self._passed else step
        self._passed = step if expected.followed else None
        if expected.followed:
            return Detections(horizon=self._horizon.line)
        if not (self.overview and self.settings.overview_hz):
            self._overview_scan = OverviewScan()
            return self._scouted(step, expected)
        period_s = 1 / self.settings.overview_hz
        scouted = self._scouted(step, _left_to_the_scout(expected, self._overview_scan.vessels))
        seen = self._overview_scan.look(self.overview, step, period_s, expected, scouted.horizon)
        return merged(scouted, seen, self.overview.weights, step.grey.shape)

    def detect_still(self, step: Step) -> Detections:
        search = Search(self.scout, step.pyramid, step.colour)
        water, _ = search.survey(whole=True)
        boxes = with_tight_specks(search.candidates(water), step.grey)
        scouted = Detections(boxes, water.horizon)
        if not (self.overview and self.settings.overview_hz):
            return scouted
        seen = survey(self.overview, step, water.horizon)
        return merged(scouted, seen, self.overview.weights, step.grey.shape)

    def _scouted(self, step: Step, expected: Expected) -> Detections:
        if not self.settings.scan_in_turn:
            self._scan = Scan()
        self._scan.hurry(_pan_share(step))
        search = Search(self.scout, step.pyramid, step.colour)
        if self._scan.look(search, step.elapsed_s, self._horizon.line, expected):
            self._horizon.correct(self._scan.water.horizon, search.shape[1])
        water = replace(self._scan.water, horizon=self._horizon.line)
        boxes = with_tight_specks(search.candidates(water), step.grey)
        return Detections(boxes, water.horizon)


def _left_to_the_scout(expected: Expected, vessels: Boxes) -> Expected:
    """It searches widely when it misses sure targets, but may never see one of the overview's."""
    if not len(vessels) or not expected.sure.any():
        return expected
    held = (iou(expected.xywh, vessels.xywh) > _HELD_IOU).any(axis=1)
    return replace(expected, sure=expected.sure & ~held)


def _pan_share(step: Step) -> float:
    """How far the view has moved, as a share of its width."""
    if step.motion is None:
        return 0.0
    middle = np.array(step.grey.shape[::-1]) / 2
    return math.dist(moved(step.motion, middle), middle) / step.grey.shape[1]
