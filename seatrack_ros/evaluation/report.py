"""Scores as a table, JSON, CSV and one self-contained HTML page."""

import base64
import csv
import io
import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import cv2
import jinja2
import numpy as np
from matplotlib.colors import to_rgb

from seatrack_ros.core.boxes import NO_ID, Array, around, centres, window
from seatrack_ros.core.files import staged
from seatrack_ros.evaluation import plots
from seatrack_ros.evaluation.mistakes import Mistake
from seatrack_ros.evaluation.scoring import DECIMALS, Scores
from seatrack_ros.evaluation.tables import Figures, print_table, sections
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.outputs.overlay import canvas, draw_boxes
from seatrack_ros.recordings.labels import NO_BOXES, Labels

FORMAT = "seatrack-scores"
VERSION = 1
FrameLoader = Callable[[set[int]], dict[int, Array]]
CloseUps = dict[str, list[tuple[str, bytes | None]]]  # by heading: captions, and JPEGs if any

_SAMPLES = 8  # the most frames that a report shows whole
_SAMPLE_PX = 960  # their longer side; about the page's width
_SAMPLE_QUALITY = 85  # JPEG's; a speck still shows, and the page stays near 1 MB
_INK = 300  # for a colour's full part; past 255, as the plots' colours are dull on a picture
_CLOSE_UP_PX = np.array([320, 200])  # three to a row
_CLOSE_UP_BOXES = 3  # Its sides are this many times the box's, to show what lies around it.
_CLOSE_UP_ZOOM = 3  # at most; a speck shows no better for more


class SampleFrames:
    """Keeps a few evenly spaced frames of a stream of unknown length."""

    def __init__(self, most: int = _SAMPLES) -> None:
        self.images: dict[int, Array] = {}
        self._most = most
        self._every = 1

    def wants(self, number: int) -> bool:
        return number >= max(self.images, default=0) + self._every

    def add(self, number: int, image: Array) -> None:
        if self.wants(number):
            self.images[number] = image
        if len(self.images) > self._most:
            self.images = dict(list(self.images.items())[1::2])
            self._every = (max(self.images) - min(self.images)) // (len(self.images) - 1)


def report_files(folder: Path) -> list[Path]:
    return [folder / name for name in ("report.html", "scores.json", "frames.csv")]


def print_scores(title: str, runs: list[Scores]) -> None:
    print_table(title, {run.name: run.figures for run in runs}, _notes(runs))


def write_report(
    folder: Path,
    title: str,
    runs: list[Scores],
    truth: Labels,
    samples: SampleFrames,
    load: FrameLoader | None = None,
) -> None:
    """With no way to `load` frames again, a mistake has a picture only if a sample shows it."""
    pictures = {}
    if any(run.frames for run in runs):
        pictures["The 2011 paper's figures, frame by frame"] = plots.frame_plot(runs)
    if any(run.following for run in runs):
        pictures["Following one target"] = plots.following_plot(runs)
    if any(run.accuracy_robustness for run in runs):
        pictures["Accuracy and robustness, with restarts"] = plots.accuracy_robustness_plot(runs)
    shown = list(samples.images.items())[:: max(1, -(-len(samples.images) // _SAMPLES))]
    frames = {n: _boxed(_canvas(image), n, runs, truth, _SAMPLE_PX) for n, image in shown}
    close_ups = _close_ups(runs, truth, samples, load)
    figures = {run.name: run.figures for run in runs}
    tables = {"frames.csv": _frames_csv(runs)}
    write_pages(folder, title, figures, pictures, frames, tables, _notes(runs), close_ups)


def write_pages(
    folder: Path,
    title: str,
    figures: Figures,
    pictures: dict[str, bytes],
    frames: dict[int, bytes],
    other_files: dict[str, str],
    notes: Sequence[str] = (),
    close_ups: CloseUps | None = None,
) -> None:
    """Write report.html, scores.json and the other files; all of them, or none."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(Path(__file__).with_name("report.html.j2").read_text())
    page = template.render(
        title=title,
        names=figures,
        sections=sections(figures),
        notes=notes,
        close_ups=close_ups or {},
        plots=pictures,
        samples=frames,
    )
    document: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
        "source": title,
        "methods": figures,
    }
    if notes:
        document["notes"] = list(notes)
    texts = {"report.html": page, "scores.json": json.dumps(document, indent=2), **other_files}
    with ExitStack() as stack:
        for name, text in texts.items():
            stack.enter_context(staged(folder / name)).write_text(text, "utf-8", "replace")


def _notes(runs: list[Scores]) -> list[str]:
    return [note for run in runs for note in run.notes]


def _frames_csv(runs: list[Scores]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["method", "frame", "M1", "M2", "M3", "M4", "detected"])
    for run in runs:
        # A spreadsheet would run a cell that starts like a formula.
        name = f"'{run.name}" if run.name.lstrip()[:1] in "=+-@" else run.name
        for number, frame in run.frames.items():
            metrics = [round(value, DECIMALS) + 0.0 for value in frame.m] if frame.m else [""] * 4
            writer.writerow([name, number, *metrics, int(frame.detected)])
    return text.getvalue()


def _close_ups(
    runs: list[Scores], truth: Labels, samples: SampleFrames, load: FrameLoader | None
) -> CloseUps:
    lists: dict[str, list[Mistake]] = {}
    for run in runs:
        whose = f" of {run.name}" if len(runs) > 1 else ""
        lists[f"Worst misses{whose}"] = run.misses
        lists[f"Worst phantoms{whose}"] = run.phantoms
    wanted = {m.typical_frame() or 0 for mistakes in lists.values() for m in mistakes}
    images = load(wanted) if load and wanted else samples.images

    def close_up(mistake: Mistake) -> tuple[str, bytes | None]:
        if (number := mistake.typical_frame(set(images))) is None:
            return mistake.summary, None
        box, picture = mistake.boxes[number], _canvas(images[number])
        size = _CLOSE_UP_PX * max(*(_CLOSE_UP_BOXES * box[2:] / _CLOSE_UP_PX), 1 / _CLOSE_UP_ZOOM)
        bounds = np.array(picture.shape[1::-1])
        size = np.minimum(size, bounds)
        middle = np.clip(centres(box), size / 2, bounds - size / 2)
        rows, columns = window(around(middle, size), picture.shape)
        corner = columns.start, rows.start
        jpeg = _boxed(picture[rows, columns], number, runs, truth, _CLOSE_UP_PX[0], corner)
        return f"{mistake.summary}. Shown: frame {number}", jpeg

    return {heading: list(map(close_up, each)) for heading, each in lists.items() if each}


def _canvas(image: Array) -> Array:
    return canvas(image, ToneMapper().grey(image))


def _boxed(
    picture: Array,
    number: int,
    runs: list[Scores],
    truth: Labels,
    side_px: int,
    corner: tuple[int, int] = (0, 0),
) -> bytes:
    """A JPEG of a frame, or of its part from `corner` on, with the truth's and the runs' boxes."""
    scale = side_px / max(picture.shape[:2])
    picture = cv2.resize(
        picture,
        [max(1, round(n * scale)) for n in picture.shape[1::-1]],
        interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR,
    )
    layers = [(truth.ignored_at(number), "grey"), (truth.at(number), "white")]
    layers += [(run.found.get(number, NO_BOXES), f"C{index}") for index, run in enumerate(runs)]
    for boxes, colour in layers:
        ink = tuple(min(255, round(_INK * part)) for part in to_rgb(colour)[::-1])
        xywh = (boxes.xywh - (*corner, 0, 0)) * scale
        unnumbered = replace(boxes, xywh=xywh, ids=np.full(len(boxes), NO_ID))
        draw_boxes(picture, unnumbered, ink, line=2)
    return bytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _SAMPLE_QUALITY])[1])
