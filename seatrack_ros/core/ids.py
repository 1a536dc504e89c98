"""Ids for tracks and contacts."""

import time


def first_id_now() -> int:
    """A first id from the clock, so that a restarted node repeats none of the last 11 days."""
    return int(time.time()) % 1_000_000 * 1000 + 1
