"""What the benchmarks share."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seatrack_ros.core.boxes import Array
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import Settings, band_settings
from tools.footage import LEFT_OUT


@dataclass(frozen=True)
class Context:
    data: Path
    models: Path
    peers: Path | None

    def open(self, name: str) -> tuple[Recording, Labels]:
        recording = open_source(self.data / name)
        return recording, load_truth(recording)

    def unseen(self, name: str, values: dict[str, Any] | None = None) -> Settings:
        """Settings whose model was not trained on that set."""
        if name not in LEFT_OUT:
            raise ValueError(f"every model was trained on {name}")
        model = {"guided.model": str(self.models / "left_out")}
        return band_settings(name.split("/")[0], model | (values or {}))

    def peer_file(self, name: str) -> Path | None:
        if self.peers and (self.peers / name).is_file():
            return self.peers / name
        print(f"left out a peer: no {name} in --peers")
        return None


def milliseconds(work: Callable[[Array], Any], images: Iterable[Array]) -> list[float]:
    times = []
    for image in images:
        start = time.perf_counter()
        work(image)
        times.append(1000 * (time.perf_counter() - start))
    return times


def table(title: str, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        cells = [
            "-"
            if v is None
            else f"{v:.{2 if abs(v) < 10 else 0}f}"
            if isinstance(v, float)
            else str(v)
            for v in row
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
