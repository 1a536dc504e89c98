"""Errors whose message is meant for the user."""


class InputError(Exception):
    """A source, label file, model or setting is wrong. The message is one line naming the cause."""


class BadFrame(InputError):
    """One frame cannot be used; the frames around it may be fine."""
