"""Feeding a pipeline through Python."""

from pictures import best_overlap, sea8

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.detection.outside import OutsideDetector
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings


class Stream:
    def __init__(self, outside=False, rate_hz=25, **values):
        """With `outside`, the boxes are given, and not found by the scout."""
        self.outside = OutsideDetector() if outside else None
        self.pipeline = Pipeline(band_settings("ir", values), detector=self.outside)
        self.rate_hz = rate_hz
        self.frame = 0

    def see(self, image, boxes=None):
        self.frame += 1
        stamp_ns = 100 * 10**9 + self.frame * 10**9 // self.rate_hz
        if boxes is not None:
            self.outside.give(stamp_ns, boxes)
        return self.pipeline.track(image, stamp_ns)

    def boats(self, *boxes, **options):
        return self.see(sea8(*boxes, seed=abs(self.frame), **options))

    def given(self, boxes, score=0.95):
        return self.see(sea8(seed=self.frame), Boxes.of(boxes, scores=score))

    def lock(self, *boxes, **options):
        return [self.boats(*boxes, **options) for _ in range(45)][-1]


def id_on(result, box):
    (index,) = [k for k in range(len(result.tracks)) if best_overlap(result.tracks[[k]], box) > 0.4]
    return result.tracks.ids[index]
