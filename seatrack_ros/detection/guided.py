"""The default detector: the scout proposes, and visual words weigh what it proposed."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from seatrack_ros.bof.sift import Keypoints
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.bof.windows import WindowSift
from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.detection.scout import Scout
from seatrack_ros.detection.search import Search
from seatrack_ros.imaging.horizon import Horizon
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.settings import SHIPPED_MODELS, GuidedSettings

SCOUT_FILE, WORDS_FILE = "scout.onnx", "words.npz"


@dataclass(frozen=True)
class Appearance:
    keypoints: Keypoints
    evidence: float  # from the words; 0 for a target too small to have keypoints


def model_folder(settings: GuidedSettings) -> Path:
    return Path(settings.model).expanduser() if settings.model else SHIPPED_MODELS


class GuidedDetector:
    def __init__(self, settings: GuidedSettings) -> None:
        folder = model_folder(settings)
        self.scout = Scout(folder / SCOUT_FILE, settings.provider, settings.threads)
        self.words = Vocabulary.load(folder / WORDS_FILE, "guided")
        self._sift = WindowSift()

    def propose(self, grey: Array, colour: Array | None) -> tuple[Boxes, Horizon | None]:
        search = Search(self.scout, Pyramid(grey), colour)
        waters, _ = search.survey(whole=True)
        return search.candidates(waters), waters.horizon

    def appearances(self, grey: Array, xywh: Array) -> list[Appearance]:
        if not len(xywh):
            return []
        each, described = self._sift.describe(grey, xywh), []
        words = self.words.nearest_words(np.concatenate([own.descriptors for own in each]))
        for keypoints in each:
            weights, words = self.words.weights[words[: len(keypoints)]], words[len(keypoints) :]
            evidence = float(weights.sum() / np.sqrt(max(len(weights), 1)))
            described.append(Appearance(replace(keypoints, is_target=weights > 0), evidence))
        return described

    def weighed(self, found: Boxes, evidence: Array) -> Boxes:
        return replace(found, scores=expit(logit(found.scores) + self.words.strength * evidence))
