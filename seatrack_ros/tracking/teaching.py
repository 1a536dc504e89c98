"""Applying what a user has taught to tracks and boxes."""

import numpy as np

from seatrack_ros.bof.grid import window_sizes
from seatrack_ros.bof.lesson_book import EVIDENCE, LessonBook
from seatrack_ros.bof.lessons import Lesson, scene_of
from seatrack_ros.bof.words import SITE_BOXES, Appearance, rescored
from seatrack_ros.core.boxes import NO_ID, Array, Boxes, contains, intersections, iou, visible
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.errors import InputError
from seatrack_ros.tracking.track import STEADY_HITS, Track, boxes_of

_REVIEWS_A_FRAME = 4
_REVIEW_S = 0.5
_HIDDEN_REVIEW_S = 0.1  # A boat may take over a hidden track, and must show at once if it does.
_FAINT_BOXES = 2  # tried in a frame, for a taught target that the detector gives no track
_FAINT_RESIZE = 1.5  # the ratio within which such a box must have the taught size
_SAME_IOU = 0.3
# How long the user's word on a track outlasts its looks. Glitter never looks the same twice, but a
# moored boat may get under way.
_PINNED_S = {True: np.inf, False: 10.0}
_PINNED_RESIZE = 1.5  # A hidden track that grows by this ratio may have become a boat.
_SHOWN_IDS = 1000  # Pictures show an id's last three digits.
_TAP_SLACK_PX = 8  # A finger cannot hit a speck.


class Teaching:
    def __init__(self, book: LessonBook) -> None:
        self.book = book

    def teach(self, grey: Array, tracks: list[Track], what: int | Array, is_target: bool) -> str:
        """`what` is a track's id, a point on a track, or a box. Returns a line for the user."""
        if not grey.size:
            raise InputError("no frame has been tracked yet")
        is_box = np.size(what) == 4
        chosen = _on_box(tracks, np.asarray(what)) if is_box else _named(tracks, what)
        box = np.asarray(what, float) if is_box or not chosen else boxes_of([chosen])[0]
        if not (np.isfinite(box).all() and len(inside := visible(Boxes.of(box), grey.shape))):
            raise InputError("the box has no area inside the picture")
        if chosen and not is_box and not chosen.measured:
            raise InputError("that track is not in sight now; try again, or give a box")
        self.book.add(lesson := Lesson.of(grey, inside.xywh[0], is_target))
        self._review_now(grey, tracks)
        if chosen:
            _apply(chosen, lesson)
            chosen.pinned_s = _PINNED_S[is_target]
        note = "; no track is there yet" if is_target and not chosen else ""
        return f"lesson {len(self.book.lessons)}: {_in_words(lesson)}{note}"

    def undo(self, tracks: list[Track]) -> str:
        lesson = self.book.undo()
        for track in tracks:
            if track.lesson is lesson:
                _apply(track, None)
                track.since_review_s = np.inf
        return f"undid lesson {len(self.book.lessons) + 1}: {_in_words(lesson)}"

    def review(self, grey: Array, tracks: list[Track], elapsed_s: float) -> None:
        """Compare the tracks that have waited longest with the lessons."""
        if not self.book.lessons:
            return
        for track in tracks:
            track.since_review_s += elapsed_s
            track.pinned_s = max(track.pinned_s - elapsed_s, 0.0)
            if track.pinned_s and track.is_dismissed and _may_be_another(track, tracks):
                track.pinned_s = 0.0
        due = [t for t in tracks if not t.unseen_s and _lateness(t) >= 1 and _may_show(t)]
        due.sort(key=lambda track: (-_lateness(track), -track.clues.last.margin))
        self._review(grey, due[:_REVIEWS_A_FRAME])

    def lifted(self, grey: Array, detections: Detections, tracks: list[Track]) -> Detections:
        """With a taught target's faint box made plain, so that it starts a track."""
        sizes = [window_sizes(lesson.box) for lesson in self.book.lessons if lesson.is_target]
        if not sizes:
            return detections
        xywh = detections.boxes.xywh
        resize = np.abs(np.log(window_sizes(xywh)[:, None] / sizes)).max(axis=2).min(axis=1)
        is_free = ~(iou(xywh, boxes_of(tracks)) > _SAME_IOU).any(axis=1)
        chosen = np.flatnonzero(is_free & (resize < np.log(_FAINT_RESIZE)))[:_FAINT_BOXES]
        verdicts = self._verdicts(grey, xywh, chosen.tolist())
        return rescored(detections, {i: v for i, v in verdicts.items() if v.evidence > 0})

    def weighed(self, grey: Array, detections: Detections) -> Detections:
        """A still's detections, with the lessons in their scores."""
        if not self.book.lessons:
            return detections
        xywh = detections.boxes.xywh[:SITE_BOXES]
        return rescored(detections, self._verdicts(grey, xywh, list(range(len(xywh)))))

    def _verdicts(self, grey: Array, xywh: Array, indices: list[int]) -> dict[int, Appearance]:
        scene = scene_of(grey)
        found = {index: self.book.verdict(grey, scene, xywh[index]) for index in indices}
        return {index: verdict[1] for index, verdict in found.items() if verdict}

    def _review_now(self, grey: Array, tracks: list[Track]) -> None:
        """Those that the newest lesson touches."""
        touched = intersections(boxes_of(tracks), self.book.lessons[-1].box[None])[:, 0] > 0
        self._review(grey, [track for track, on in zip(tracks, touched, strict=True) if on])

    def _review(self, grey: Array, tracks: list[Track]) -> None:
        if not tracks:
            return
        scene = scene_of(grey)
        for track, box in zip(tracks, boxes_of(tracks), strict=True):
            track.since_review_s = 0.0
            lesson, verdict = self.book.verdict(grey, scene, box, track.lesson) or (None, None)
            if not track.pinned_s or self._is_newer(lesson, track.lesson):
                _apply(track, lesson)
            if lesson and verdict and lesson is track.lesson:
                track.show(verdict.keypoints)
                track.pinned_s = track.pinned_s and _PINNED_S[lesson.is_target]

    def _is_newer(self, lesson: Lesson | None, than: Lesson | None) -> bool:
        order = self.book.lessons
        return bool(lesson and than and order.index(lesson) > order.index(than))


def _apply(track: Track, lesson: Lesson | None) -> None:
    if lesson is not track.lesson:
        track.pinned_s = 0.0
        track.shown = None
    track.lesson = lesson
    track.taught = EVIDENCE[lesson.is_target] if lesson else 0.0
    if track.is_dismissed:  # It is not even predicted, and no newcomer inherits its id.
        track.identity = NO_ID


def _lateness(track: Track) -> float:
    return track.since_review_s / (_HIDDEN_REVIEW_S if track.is_dismissed else _REVIEW_S)


def _may_show(track: Track) -> bool:
    return track.confirmed or track.hits >= STEADY_HITS - 1 or track.clues.last.margin > 0


def _may_be_another(track: Track, tracks: list[Track]) -> bool:
    """Whether a boat may have taken over this hidden track."""
    assert track.lesson
    box = boxes_of([track])
    has_grown = (window_sizes(box) / window_sizes(track.lesson.box)).max() > _PINNED_RESIZE
    return bool(has_grown or intersections(box, boxes_of(t for t in tracks if t.confirmed)).any())


def _on_box(tracks: list[Track], box: Array) -> Track | None:
    overlaps = iou(np.nan_to_num(box[None], posinf=0, neginf=0), boxes_of(tracks))[0]
    return tracks[overlaps.argmax()] if overlaps.max(initial=0) > _SAME_IOU else None


def _named(tracks: list[Track], what: int | Array) -> Track:
    if np.size(what) == 1:
        confirmed = [track for track in tracks if track.confirmed]
        named = [t for t in confirmed if t.identity == what] or [
            t for t in confirmed if t.identity % _SHOWN_IDS == what
        ]
        if len(named) != 1:
            raise InputError(f"{'several tracks end in' if named else 'there is no track'} {what}")
        return named[0]
    point = np.asarray(what, float)
    boxes = boxes_of(tracks) + np.multiply(_TAP_SLACK_PX, [-1, -1, 2, 2])
    under = [t for t, holds in zip(tracks, contains(boxes, point[None]), strict=True) if holds]
    if not under:
        raise InputError(f"there is no track at {point[0]:g}, {point[1]:g}; give a box")
    return min(under, key=lambda t: (not t.confirmed, np.hypot(*t.filter.centre - point)))


def _in_words(lesson: Lesson) -> str:
    width, height = lesson.box[2:]
    return f"{width:.0f}x{height:.0f} px, {'a' if lesson.is_target else 'not a'} target"
