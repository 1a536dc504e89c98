"""Measure seatrack beside its peers: python -m benchmarks DATA [NAME ...]"""

import argparse
import importlib
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks.context import Context

NAMES = [
    "paper",
    "vessels",
    "detection",
    "following",
    "tracking",
    "words",
    "fine_tuning",
    "synthetic",
    "rig",
    "encounters",
    "ais",
    "crowd",
    "speed",
    "live",
    "features",
    "memory",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(NAMES)}")
parser.add_argument(
    "--models", type=Path, default=Path("out/models"), help="from tools.train_models"
)
parser.add_argument("--peers", type=Path, help="a folder with the peers' ONNX files")
options = parser.parse_args()
if unknown := set(options.names) - set(NAMES):
    parser.error(f"no benchmark is called {unknown.pop()}")
cv2.setNumThreads(1)
threadpool_limits(1)
for name in options.names or NAMES:
    importlib.import_module(f"benchmarks.{name}").run(
        Context(options.data, options.models, options.peers)
    )
