"""The report's plots, as PNG bytes."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from seatrack_ros.evaluation.following import DISTANCES_PX, OVERLAPS
from seatrack_ros.evaluation.paper_metrics import DETECTED_SHARE
from seatrack_ros.evaluation.scoring import Scores

_WIDTH_INCHES = 10  # With _DPI, the width of the report's page.
_DPI = 100
_STAGGER = 0.03  # between methods' lines of verdicts, so that none hides another
_PLOTS_A_ROW = 4


def frame_plot(runs: list[Scores]) -> bytes:
    """The 2011 paper's Fig. 8: M3, M4 and the verdict of each frame."""
    figure = Figure((_WIDTH_INCHES, 5.5), tight_layout=True)
    missed, on_target, verdict = figure.subplots(3, sharex=True)
    for index, run in enumerate(runs):
        numbers = list(run.frames)
        m = np.reshape([frame.m or [np.nan] * 4 for frame in run.frames.values()], (-1, 4))
        missed.plot(numbers, m[:, 2], ".-", markersize=3, linewidth=0.8, label=_plain(run.name))
        on_target.plot(numbers, m[:, 3], ".-", markersize=3, linewidth=0.8)
        detected = [frame.detected - _STAGGER * index for frame in run.frames.values()]
        verdict.step(numbers, detected, where="mid", linewidth=0.8)
    for axes, label in ((missed, "M3: target missed"), (on_target, "M4: box on target")):
        axes.axhline(DETECTED_SHARE, color="grey", linestyle=":")
        axes.set(ylabel=label, ylim=(-0.05, 1.05))
    verdict.set(xlabel="frame", ylabel="true detection", yticks=[0, 1], ylim=(-0.2, 1.1))
    missed.legend(loc="lower right", bbox_to_anchor=(1, 1), ncol=len(runs))
    return _png(figure)


def following_plot(runs: list[Scores]) -> bytes:
    figure = Figure((_WIDTH_INCHES, 3.6), tight_layout=True)
    success, precision = figure.subplots(1, 2)
    for index, run in enumerate(runs):
        if curves := run.following:
            label = f"{_plain(run.name)} [{curves.mean_overlap:.2f}]"
            success.plot(OVERLAPS, curves.success, f"C{index}", label=label)
            precision.plot(DISTANCES_PX, curves.precision, f"C{index}")
    success.set(title="Success", xlabel="overlap above", ylabel="share of frames", ylim=(0, 1.02))
    precision.set(title="Precision", xlabel="centre error within (px)", ylim=(0, 1.02))
    success.legend()
    return _png(figure)


def accuracy_robustness_plot(runs: list[Scores]) -> bytes:
    attributes = list(dict.fromkeys(name for run in runs for name in run.accuracy_robustness))
    rows = -(-len(attributes) // _PLOTS_A_ROW)
    figure = Figure((_WIDTH_INCHES, 2.7 * rows), tight_layout=True)
    for place, attribute in enumerate(attributes, 1):
        axes: Any = figure.add_subplot(rows, _PLOTS_A_ROW, place, title=_plain(attribute))
        for index, run in enumerate(runs):
            if point := run.accuracy_robustness.get(attribute):
                style = f"C{index}{'os^vD*'[index % 6]}"
                axes.plot(point[1], point[0], style, label=_plain(run.name), clip_on=False)
        axes.set(xlabel="robustness", ylabel="accuracy", xlim=(0, 1), ylim=(0, 1))
        if place == 1:
            axes.legend(loc="lower left", fontsize="small")
    return _png(figure)


def _plain(text: str) -> str:
    """Matplotlib reads text between dollars as a formula, and hides labels that start with _."""
    return " " + text.replace("$", r"\$")


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_DPI)
    return buffer.getvalue()
