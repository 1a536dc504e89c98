"""The default Detector: the scout, guided to where the water and the known targets are."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.bof.words import Words
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.detection.scan import Scan
from seatrack_ros.detection.scout import Scout
from seatrack_ros.detection.search import Search
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.steady_horizon import SteadyHorizon
from seatrack_ros.imaging.step import Step
from seatrack_ros.settings import SHIPPED_MODELS, GuidedSettings

SCOUT_FILE, WORDS_FILE = "scout.onnx", "words.npz"
_LOADED_WITH = "model", "provider", "threads"


def model_folder(settings: GuidedSettings) -> Path:
    return Path(settings.model).expanduser() if settings.model else SHIPPED_MODELS


def load_words(settings: GuidedSettings) -> Words:
    return Words(Vocabulary.load(model_folder(settings) / WORDS_FILE, "guided"))


class GuidedDetector:
    def __init__(self, settings: GuidedSettings) -> None:
        self.settings = settings
        self.scout = Scout(model_folder(settings) / SCOUT_FILE, settings.provider, settings.threads)
        self.reset()

    def reset(self) -> None:
        self._scan = Scan()
        self._horizon = SteadyHorizon()

    def retune(self, settings: GuidedSettings) -> bool:
        """Take new settings, unless they need the models to be loaded again."""
        if any(getattr(settings, name) != getattr(self.settings, name) for name in _LOADED_WITH):
            return False
        self.settings = settings
        return True

    def detect(self, step: Step, expected: Expected) -> Detections:
        if not self.settings.scan_in_turn:
            self._scan = Scan()
        self._scan.hurry(_pan_share(step))
        self._horizon.carry(step.grey, step.motion, step.elapsed_s)
        carried = self._horizon.line
        search = Search(self.scout, step.pyramid, step.colour)
        if self._scan.look(search, step.elapsed_s, carried, expected):
            self._horizon.correct(self._scan.water.horizon, search.shape[1])
        water = replace(self._scan.water, horizon=self._horizon.line)
        return Detections(search.candidates(water), water.horizon, expected_horizon=carried)

    def detect_still(self, step: Step) -> Detections:
        search = Search(self.scout, step.pyramid, step.colour)
        water, _ = search.survey(whole=True)
        return Detections(search.candidates(water), water.horizon)


def _pan_share(step: Step) -> float:
    """How far the view has moved, as a share of its width."""
    if step.motion is None:
        return 0.0
    middle = np.array(step.grey.shape[::-1]) / 2
    return math.dist(moved(step.motion, middle), middle) / step.grey.shape[1]
