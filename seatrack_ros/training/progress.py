"""Progress that shows in a log file as well as on a terminal."""

import sys
from collections.abc import Iterable

from tqdm import trange

_LOG_EVERY_S = 15


def counted_steps(steps: int, task: str) -> Iterable[int]:
    wait_s = 0 if sys.stderr.isatty() else _LOG_EVERY_S
    return trange(steps, desc=task, leave=False, miniters=1, mininterval=wait_s, delay=wait_s)
