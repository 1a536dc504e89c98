"""Errors whose message is meant for the user."""


class InputError(Exception):
    """A source, label file, model or setting is wrong. The message is one line naming the cause."""


class BadFrame(InputError):
    """One frame cannot be used; the frames around it may be fine."""


def describe_os_error(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
