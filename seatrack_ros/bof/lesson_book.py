"""All that a user has taught one camera, and its file."""

from pathlib import Path

import numpy as np

from seatrack_ros.bof.archives import read_archive, write_archive
from seatrack_ros.bof.grid import window_sizes
from seatrack_ros.bof.lessons import SCENE_PX, Lesson
from seatrack_ros.bof.words import Appearance
from seatrack_ros.core.boxes import Array, share_inside
from seatrack_ros.core.errors import InputError

KIND, VERSION = "lesson file", 1
MOST_LESSONS = 200
# Log odds. A user's word outweighs any detector's, but a target must still be seen.
EVIDENCE = {True: 5.0, False: -20.0}
_TRIED = 4  # lessons on one box, so that a frame's time does not grow with their number


class LessonBook:
    def __init__(self, path: Path | None) -> None:
        """With no path, lessons last only as long as the program."""
        self.path = path
        self.lessons = _load(path) if path and path.exists() else []

    def add(self, lesson: Lesson) -> None:
        if len(self.lessons) >= MOST_LESSONS:
            raise InputError(
                f"a camera holds at most {MOST_LESSONS} lessons; undo some, "
                "or use `seatrack train --words-only`"
            )
        self._keep([*self.lessons, lesson])

    def undo(self) -> Lesson:
        if not self.lessons:
            raise InputError("nothing has been taught")
        last = self.lessons[-1]
        self._keep(self.lessons[:-1])
        return last

    def verdict(
        self, grey: Array, scene: Array, box: Array, hint: Lesson | None = None
    ) -> tuple[Lesson, Appearance] | None:
        """The newest lesson that is about this box, among the likeliest and `hint`."""
        boxes = np.reshape([lesson.box for lesson in self.lessons], (-1, 4))
        resize = np.abs(np.log(window_sizes(boxes) / window_sizes(box))).sum(axis=1)
        is_there = share_inside(box[None], boxes)[0] > 0.5
        is_hint = [lesson is hint for lesson in self.lessons]
        likeliest = np.lexsort([-resize, is_there, is_hint])[-_TRIED:]
        for lesson in (self.lessons[index] for index in sorted(likeliest, reverse=True)):
            if keypoints := lesson.recognise(grey, scene, box):
                return lesson, Appearance(keypoints, EVIDENCE[lesson.is_target])
        return None

    def _keep(self, lessons: list[Lesson]) -> None:
        """The file comes first, so that nothing is in force that a restart would lose."""
        if self.path:
            arrays = {
                f"{name}_{index}": value
                for index, lesson in enumerate(lessons)
                for name, value in vars(lesson).items()
            }
            write_archive(self.path, KIND, VERSION, {"count": len(lessons), **arrays})
        self.lessons = lessons


def _load(path: Path) -> list[Lesson]:
    lessons = []
    with read_archive(path, KIND, VERSION) as stored:
        for index in range(int(stored["count"])):
            lesson = Lesson(
                bool(stored[f"is_target_{index}"]),
                np.asarray_chkfinite(stored[f"box_{index}"], float).reshape(4),
                np.asarray_chkfinite(stored[f"corner_{index}"], float).reshape(2),
                stored[f"patch_{index}"].astype(np.uint8),
                stored[f"scene_{index}"].astype(np.uint8).reshape(SCENE_PX[::-1]),
            )
            if lesson.patch.ndim != 2 or not lesson.patch.size or lesson.box[2:].min() <= 0:
                raise ValueError
            lessons.append(lesson)
    return lessons
