"""Counting the messages of one subscription that were sent and never seen."""

from typing import Any


class LossCounter:
    """DDS reports what the wire lost, but not what a full queue pushed out.

    A lone publisher's sequence numbers show both. Humble and Cyclone do not give them.
    """

    def __init__(self) -> None:
        self.lost = 0
        self.first_number: int | None = None  # of the first message seen; 0 if it had none
        self._publishers: list[bytes] = []
        self._last_number: int | None = None
        self._by_events = 0
        self._by_numbers = 0
        self._before = 0

    @property
    def is_numbered(self) -> bool:
        return bool(self._last_number)

    def set_publishers(self, identities: list[bytes]) -> None:
        if identities != self._publishers:
            self._publishers = identities
            self.restart()

    def restart(self) -> None:
        self._last_number = None
        self._before = self.lost
        self._by_events = 0
        self._by_numbers = 0

    def skips(self, number: int | None) -> bool:
        """Whether a message of that number would show a loss."""
        return bool(number and self._last_number and number > self._last_number + 1)

    def on_number(self, number: int | None) -> None:
        if self.first_number is None:
            self.first_number = number or 0
        if number and self._last_number and self.skips(number):
            self._by_numbers += number - self._last_number - 1
            self._total()
        self._last_number = number if len(self._publishers) == 1 else None

    def on_event(self, event: Any) -> None:
        self._by_events += event.total_count_change
        self._total()

    def _total(self) -> None:
        self.lost = self._before + max(self._by_events, self._by_numbers)
