"""The 2011 paper's Tables 1 to 5."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from benchmarks.context import Context, table
from seatrack_ros.bof.paper import PaperTracker
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.evaluation.paper_metrics import PaperTotals, frame_metrics
from seatrack_ros.following.klt import KltFollower
from seatrack_ros.settings import WORD_COUNTS, band_settings
from seatrack_ros.simulation.presets import paper_scene, sea_scene
from seatrack_ros.training.examples import Example
from seatrack_ros.training.paper_words import learn_paper_words
from tools import train_vocabularies as sources
from tools.footage import examples_of

HEADER = ["Table", "Test", "Method", "M1", "M2", "M3", "M4", "Covered", "Detection rate"]


def figures(clips: list[list[Example]], band: str, words: Vocabulary | None) -> list[float | None]:
    """KLT, where there are no words, is given the first frame's largest box."""
    totals = PaperTotals()
    for clip in clips:
        tracker = PaperTracker(band_settings(band), words) if words else KltFollower()
        if not words:
            tracker.start(clip[0].grey, max(clip[0].targets, key=lambda box: box[2] * box[3]))
        for example in clip:
            box = tracker.update(example.grey).box
            if len(example.targets):
                totals.add(
                    frame_metrics(np.reshape(() if box is None else box, (-1, 4)), example.targets)
                )
    return list(totals.figures().values())


def thermal_rows(context: Context) -> Iterator[list]:
    ir = band_settings("ir")
    mardct = examples_of(context.data, "ir/mardct_ir3")
    real_clip, scenes = (
        [mardct[100:]],
        [sources.shots([paper_scene(seed)], "ir", range(40)) for seed in range(20)],
    )
    # These dim boats give too few descriptors for the published 100 target words.
    real = learn_paper_words(mardct[:100], ir, (50, 300))
    synthetic = learn_paper_words(sources.synthetic("ir"), ir, sources.SYNTHETIC_IR_COUNTS)
    for number, test, clips, method, words in (
        (1, "real IR, **same camera**", real_clip, "real words", real),
        (1, "real IR", real_clip, "KLT", None),
        (2, "real IR", real_clip, "synthetic words", synthetic),
        (3, "synthetic IR", scenes, "synthetic words", synthetic),
        (3, "synthetic IR", scenes, "KLT", None),
        (4, "synthetic IR", scenes, "real words", real),
    ):
        yield [number, test, method, *figures(clips, "ir", words)]


def visible_rows(context: Context) -> Iterator[list]:
    vis = band_settings("vis")
    left_out = ["vis/usv_marine16", "vis/usv_inland03"]
    learned = {
        "real words": learn_paper_words(
            sources.real(context.data, "vis", left_out), vis, WORD_COUNTS["vis"]
        ),
        "synthetic words": learn_paper_words(sources.synthetic("vis"), vis, WORD_COUNTS["vis"]),
        "KLT": None,
    }
    tests = {name: [examples_of(context.data, name)[:20]] for name in (*left_out, "vis/davis_boat")}
    tests["synthetic VIS"] = [
        sources.shots([sea_scene(seed, 1, vis_size=(960, 400))], "vis", range(20))
        for seed in range(5)
    ]
    for test, clips in tests.items():
        for method, words in learned.items():
            yield [5, test, method, *figures(clips, "vis", words)]


def run(context: Context) -> None:
    table("The 2011 method", HEADER, chain(thermal_rows(context), visible_rows(context)))
