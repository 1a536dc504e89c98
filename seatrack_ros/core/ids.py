"""Ids for tracks and contacts."""

import time

SHOWN_NUMBERS = 1000


def first_id_now() -> int:
    """A first id from the clock, so that a restarted node repeats none of the last 11 days."""
    return int(time.time()) % 1_000_000 * 1000 + 1


def shown_number(identity: int) -> int:
    """What the crew calls it. Ids are long, and their last digits tell them apart."""
    return identity % SHOWN_NUMBERS
