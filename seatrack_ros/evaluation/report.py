"""Scores as a table, JSON, CSV and one self-contained HTML page."""

import base64
import csv
import io
import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import cv2
import jinja2
import numpy as np
from matplotlib.colors import to_rgb
from rich.console import Console
from rich.table import Table
from rich.text import Text

from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.core.files import staged
from seatrack_ros.evaluation import plots
from seatrack_ros.evaluation.scoring import DECIMALS, Scores
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.outputs.overlay import canvas, draw_boxes
from seatrack_ros.recordings.labels import NO_BOXES, Labels

FORMAT = "seatrack-scores"
VERSION = 1
Figures = Mapping[str, Mapping[str, float | None]]  # by method, then by name

_SAMPLES = 8  # the most frames that a report shows
_SAMPLE_PX = 960  # their longer side; about the page's width
_SAMPLE_QUALITY = 85  # JPEG's; a speck still shows, and the page stays near 1 MB
_INK = 300  # for a colour's full part; past 255, as the plots' colours are dull on a picture
_ONLY_IF_ANY = ("frames_lost", "frames_not_watched")  # rows that a table shows only when not 0
_MEANINGS = {
    "frames": "labelled frames scored",
    "frames_lost": "never arrived or could not be read, and are not scored",
    "frames_not_watched": "the camera was blind or frozen",
    "right_kind": "share of the boxes on a target that name its kind",
    "M1": "distance between centres (px), over frames with output",
    "M2": "city-block distance between centres (px)",
    "M3": "share of the target that the box misses",
    "M4": "share of the box that lies on the target",
    "covered": "share of the frames with a target that have output",
    "detection_rate": "share of the frames with a target where M3 <= 0.5 and M4 >= 0.5",
    "AP": "average precision at IoU 0.3",
    "first_detection_s": "median wait for a target's first box",
    "mean_overlap": "a lost frame counts 0",
    "precision_20px": "share of frames with the centre within 20 px",
    "accuracy": "VOT: mean overlap, with restarts",
    "failures": "VOT: times that the overlap fell to 0",
}


class SampleFrames:
    """Keeps a few evenly spaced frames of a stream of unknown length."""

    def __init__(self) -> None:
        self.images: dict[int, Array] = {}
        self._every = 1

    def wants(self, number: int) -> bool:
        return number >= max(self.images, default=0) + self._every

    def add(self, number: int, image: Array) -> None:
        if self.wants(number):
            self.images[number] = image
        if len(self.images) > _SAMPLES:
            self.images = dict(list(self.images.items())[1::2])
            self._every = (max(self.images) - min(self.images)) // (len(self.images) - 1)


def report_files(folder: Path) -> list[Path]:
    return [folder / name for name in ("report.html", "scores.json", "frames.csv")]


def print_scores(title: str, runs: list[Scores]) -> None:
    print_table(title, {run.name: run.figures for run in runs}, _notes(runs))


def print_table(title: str, figures: Figures, notes: Sequence[str] = ()) -> None:
    table = Table("", title=Text(title))
    for name in figures:
        table.add_column(Text(name), justify="right")
    for label, cells, _ in _rows(figures):
        table.add_row(label, *cells)
    Console().print(table)
    for note in notes:
        print(note)


def write_report(
    folder: Path, title: str, runs: list[Scores], truth: Labels, samples: SampleFrames
) -> None:
    pictures = {}
    if any(run.frames for run in runs):
        pictures["Frame by frame"] = plots.frame_plot(runs)
    if any(run.following for run in runs):
        pictures["Following one target"] = plots.following_plot(runs)
    if any(run.accuracy_robustness for run in runs):
        pictures["Accuracy and robustness, with restarts"] = plots.accuracy_robustness_plot(runs)
    frames = {n: _sample(n, image, runs, truth) for n, image in samples.images.items()}
    figures = {run.name: run.figures for run in runs}
    tables = {"frames.csv": _frames_csv(runs)}
    write_pages(folder, title, figures, pictures, frames, tables, _notes(runs))


def write_pages(
    folder: Path,
    title: str,
    figures: Figures,
    pictures: dict[str, bytes],
    frames: dict[int, bytes],
    other_files: dict[str, str],
    notes: Sequence[str] = (),
) -> None:
    """Write report.html, scores.json and the other files; all of them, or none."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(Path(__file__).with_name("report.html.j2").read_text())
    page = template.render(
        title=title, names=figures, rows=_rows(figures), notes=notes, plots=pictures, samples=frames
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


def _rows(figures: Figures) -> list[tuple[str, list[str], str]]:
    rows = []
    for key in dict.fromkeys(key for method in figures.values() for key in method):
        values = [method.get(key) for method in figures.values()]
        if key in _ONLY_IF_ANY and not any(values):
            continue
        if key in ("M1", "M2", "M3", "M4") or any(value is not None for value in values):
            cells = [
                "-" if v is None else str(v) if isinstance(v, int) else f"{v:.3f}" for v in values
            ]
            rows.append((key.replace("_", " "), cells, _MEANINGS.get(key, "")))
    return rows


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


def _sample(number: int, image: Array, runs: list[Scores], truth: Labels) -> bytes:
    picture = canvas(image, ToneMapper().grey(image))
    scale = _SAMPLE_PX / max(picture.shape[:2])
    picture = cv2.resize(
        picture,
        [max(1, round(n * scale)) for n in picture.shape[1::-1]],
        interpolation=cv2.INTER_AREA,
    )
    layers = [(truth.ignored_at(number), "grey"), (truth.at(number), "white")]
    layers += [(run.found.get(number, NO_BOXES), f"C{index}") for index, run in enumerate(runs)]
    for boxes, colour in layers:
        ink = tuple(min(255, round(_INK * part)) for part in to_rgb(colour)[::-1])
        unnumbered = replace(boxes, xywh=boxes.xywh * scale, ids=np.full(len(boxes), NO_ID))
        draw_boxes(picture, unnumbered, ink, line=2)
    return bytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _SAMPLE_QUALITY])[1])
