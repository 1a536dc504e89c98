"""Pairing messages with frames by their stamps."""

from collections import Counter
from collections.abc import Iterable

from seatrack_ros.core.errors import InputError


def frame_numbers(frames: list[int], stamps: Iterable[int], what: str) -> list[int | None]:
    """The number of the frame that each stamp belongs to, or None.

    Stamps that repeat (all zero, or a looping bag) are paired in order, which is sound only if
    none of them was lost.
    """
    numbers: dict[int, list[int]] = {}
    for number, stamp in enumerate(frames, 1):
        numbers.setdefault(stamp, []).append(number)
    stamps = list(stamps)
    for stamp, count in Counter(stamps).items():
        if stamp in numbers and count != len(numbers[stamp]):
            raise InputError(
                f"cannot pair {what} with frames: {len(numbers[stamp])} frame(s) and {count} "
                f"message(s) share the stamp {stamp / 1e9:.3f} s; replay once, in lock step"
            )
    queues = {stamp: iter(queue) for stamp, queue in numbers.items()}
    return [next(queues[stamp]) if stamp in queues else None for stamp in stamps]
