"""What the words gain on a camera that the networks never saw: from labels, lessons, or alone."""

import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.context import Context, table
from seatrack_ros.bof.lesson_book import LessonBook
from seatrack_ros.bof.lessons import scene_of
from seatrack_ros.bof.site import Described, SiteWords
from seatrack_ros.bof.words import SITE_BOXES, log_odds
from seatrack_ros.core.boxes import Boxes, iou
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.parameters import changed
from seatrack_ros.detection.guided import GuidedDetector, load_words
from seatrack_ros.evaluation.precision import MATCH_IOU, average_precision, on_ignored
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.imaging.step import upright_step
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.signs import signs_of
from seatrack_ros.training.examples import Example, example_of, spread_over
from seatrack_ros.training.site_words import (
    Candidates,
    labelled_candidates,
    learn_site,
    train_words,
)

TUNED = ["ir/mardct_ir3", "vis/usv_inland03"]
UNTUNED = ["vis/usv_marine16", "vis/seagull", "vis/coral_ptz"]
STILLS = {"vis/coral_ptz"}
_TAUGHT, _SCORED = 10, 40  # frames of the first half, and of the second
_SURE = 0.9
_FAINT = 0.1
_NOTICED_FRAMES = 10  # on nothing, before the simulated user says so
_MOST_LESSONS = 10


class Site:
    def __init__(self, context: Context, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.settings = context.unseen(name)
        self._detector = GuidedDetector(self.settings.guided)
        self.recording, self.truth = context.open(name)
        numbers = sorted(self.truth.labelled or range(1, self.recording.count + 1))
        self.first, self.second = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
        taught, scored = spread_over(self.first, _TAUGHT), spread_over(self.second, _SCORED)
        examples = {
            frame.number: self._example(frame.number, image)
            for frame, image in self.recording.images(name, {*taught, *scored}.__contains__)
        }
        self.taught = {number: examples[number] for number in taught}
        self.scored = [examples[number] for number in scored]
        self.found = [self.detections(example).boxes for example in self.scored]
        self._described = [
            Described.of(example.grey, found.xywh[:SITE_BOXES])
            for example, found in zip(self.scored, self.found, strict=True)
        ]
        start = time.process_time()
        train_words(list(self.taught.values()), self.settings, folder / "model")
        self.seconds = time.process_time() - start
        self.with_words = changed(self.settings, {"guided.model": str(folder / "model")})
        self.words = load_words(self.with_words.guided).site

    def detections(self, example: Example) -> Detections:
        return self._detector.detect_still(upright_step(example.image, example.grey, self.settings))

    def precision(self, words: SiteWords | None, traits: float = 1) -> float:
        frames = []
        for example, found, described in zip(self.scored, self.found, self._described, strict=True):
            odds = log_odds(found.scores)
            if words:
                scaled = replace(described, traits=traits * described.traits)
                odds[:SITE_BOXES] += words.verdicts(scaled)[0]
            frames.append((replace(found, scores=expit(odds)), example.targets, example.ignored))
        return average_precision(frames)

    def run(
        self, settings: Settings, numbers: list[int], teaches: bool = False
    ) -> dict[int, Boxes]:
        """With `teaches`, a user calls each lasting phantom not a target."""
        pipeline, found, astray = Pipeline(settings), {}, Counter()
        lessons = 0
        for frame, image in self.recording.images(self.name, set(numbers).__contains__):
            if self.name in STILLS:
                found[frame.number] = pipeline.detect(image).tracks
                continue
            found[frame.number] = tracks = pipeline.track(image, frame.stamp_ns).tracks
            is_false = ~iou(tracks.xywh, self.truth.at(frame.number).xywh).any(axis=1)
            is_false &= ~on_ignored(tracks.xywh, self.truth.ignored_at(frame.number).xywh)
            for identity in tracks.ids[is_false].tolist() if teaches else ():
                astray[identity] += 1
                if astray[identity] == _NOTICED_FRAMES and lessons < _MOST_LESSONS:
                    lessons += 1
                    pipeline.teach(identity, is_target=False)
        return found

    def figures(self, found: dict[int, Boxes]) -> dict[str, float | None]:
        return score("", found, self.truth, {n: self.recording.stamp_of(n) for n in found}).figures

    def _example(self, number: int, image: np.ndarray) -> Example:
        boxes = self.truth.at(number).xywh, self.truth.ignored_at(number).xywh
        return example_of(image, *boxes, self.settings.band)


def self_taught(site: Site) -> list[float]:
    """AP with words from no labels. Sure tracks are targets, and background is, in turn: boxes in
    the sky or ashore; those and every faint box; nothing."""
    tracks, rows = site.run(site.settings, site.first), []
    for number, example in site.taught.items():
        found = site.detections(example)
        boxes, sure = found.boxes[:SITE_BOXES], tracks[number][tracks[number].scores > _SURE]
        is_target = (iou(boxes.xywh, sure.xywh) > MATCH_IOU).any(axis=1)
        is_dry = signs_of(boxes, found, 0.5, example.grey.shape)[:, 2] < 0.5
        if found.horizon:
            feet = boxes.xywh[:, :2] + boxes.xywh[:, 2:] * (0.5, 1)
            is_dry |= feet[:, 1] < found.horizon.row_at(feet[:, 0], example.grey.shape[1]) - 3
        described = Described.of(example.grey, boxes.xywh)
        rules = np.column_stack([is_dry, is_dry | (boxes.scores < _FAINT), np.zeros_like(is_dry)])
        rows.append((*vars(described).values(), log_odds(boxes.scores), is_target, rules))
    descriptors, traits, odds, is_target, rules = map(np.concatenate, zip(*rows, strict=True))
    everything = Candidates(descriptors, traits, odds, is_target, np.zeros(len(odds)))
    chosen = [everything[is_target | is_background] for is_background in rules.T]
    return [site.precision(learn_site(each) if len(each.odds) else None) for each in chosen]


def ablation(site: Site) -> list:
    plain, taught = site.precision(None), site.precision(site.words)
    labelled = labelled_candidates(list(site.taught.values()), site.settings)
    one_word = learn_site(labelled, site.words.words[:1])
    no_traits = learn_site(replace(labelled, traits=0 * labelled.traits), site.words.words)
    parts = site.precision(one_word), site.precision(no_traits, traits=0)
    won = (taught - plain) / (1 - plain)
    return [site.name, plain, taught, won, site.seconds, *parts, *self_taught(site)]


def tracking(site: Site) -> list[list]:
    lessons = changed(site.settings, {"guided.lessons": str(site.folder / "lessons.npz")})
    runs = {
        "untaught": site.run(site.settings, site.second),
        "words from ten frames": site.run(site.with_words, site.second),
        "phantoms taught away": site.run(lessons, site.second, teaches=True),
        "… and again, after a restart": site.run(lessons, site.second),
    }
    names = ["targets_held", "boxes_on_nothing", "false_tracks", "HOTA"]
    return [[site.name, run, *map(site.figures(found).get, names)] for run, found in runs.items()]


def reach_of_lessons(site: Site, sites: list[Site]) -> list:
    """How many boxes a site's lessons would hide: its own labelled ones, and any elsewhere."""
    book = LessonBook(site.folder / "lessons.npz")

    def hidden(example: Example, boxes: np.ndarray) -> list[bool]:
        grey = example.grey
        return [bool(book.verdict(grey, scene_of(grey), box)) for box in boxes]

    own = [h for e in [*site.taught.values(), *site.scored] for h in hidden(e, e.targets)]
    elsewhere = [
        h
        for other in sites
        if other is not site
        for example, found in zip(other.scored, other.found, strict=True)
        for h in hidden(example, found.xywh[:5])
    ]
    return [site.name, len(book.lessons), *(f"{sum(h)} of {len(h)}" for h in (own, elsewhere))]


def run(context: Context) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sites = [
            Site(context, name, Path(tempfile.mkdtemp(dir=scratch))) for name in TUNED + UNTUNED
        ]
        header = [
            "Set",
            "No words",
            "Ten frames",
            "Share won",
            "Seconds",
            "Traits only",
            "Bags only",
        ]
        header += [f"Self-taught: {rule}" for rule in ("sky and land", "faint too", "targets only")]
        table("AP at IoU 0.3 on the second half", header, map(ablation, sites))
        clips = [site for site in sites if site.name not in STILLS]
        header = ["Set", "Run", "Targets held", "Boxes on nothing", "False tracks", "HOTA"]
        table(
            "Tracks on the second half", header, (row for site in clips for row in tracking(site))
        )
        header = ["Set", "Lessons", "Its labelled boxes hidden", "Other sets' boxes changed"]
        table("The reach of lessons", header, (reach_of_lessons(site, sites) for site in clips))
