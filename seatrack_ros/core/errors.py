"""Errors whose message is meant for the user."""

import re

# With a login, a query or a camera's path. It may be mistyped, or hold spaces in its password.
_SECRET_ADDRESS = re.compile(
    r"\b([a-z]{3,}):/+(?:.*@\S*|\S*[?=]\S*)|\b(rtsps?):/+[^\s/]+/\S+", re.IGNORECASE
)


def without_passwords(text: str) -> str:
    return _SECRET_ADDRESS.sub(r"\1\2://...", text)


class InputError(Exception):
    """A source, label file, model or setting is wrong. The message is one line naming the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))  # It may quote a misplaced address.


class BadFrame(InputError):
    """One frame cannot be used; the frames around it may be fine."""


def describe_os_error(error: OSError) -> str:
    text = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
    return without_passwords(text)
