"""The tracker node's services by which a user says what is a target, and what is not."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from std_srvs.srv import Trigger

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError, describe_os_error
from seatrack_ros.core.parameters import changed
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import Settings

_NUMBERS = {"point": 2, "box": 4}
_USAGE = (
    "give one parameter: `track` with an integer_value, `point` with a double_array_value "
    "[x, y], or `box` with [x, y, width, height]"
)


def with_lesson_file(settings: Settings, node: Node) -> Settings:
    """Unless one is set, each namespace has its own, where ROS keeps camera calibrations too."""
    if settings.guided.lessons:
        return settings
    home = Path(os.environ.get("ROS_HOME") or "~/.ros")
    path = home / "seatrack" / node.get_namespace().strip("/") / "lessons.npz"
    return changed(settings, {"guided.lessons": str(path)})


class TeachingServices:
    """SetParametersAtomically is the one standard service that takes named, typed values."""

    def __init__(self, node: Node, pipeline: Pipeline, busy: AbstractContextManager) -> None:
        self._log = node.get_logger()
        self._pipeline = pipeline
        self._busy = busy
        for name, is_target in (("target", True), ("not_target", False)):
            node.create_service(
                SetParametersAtomically, f"teach/{name}", partial(self._on_teach, is_target)
            )
        node.create_service(Trigger, "teach/undo", self._on_undo)

    def _on_teach(self, is_target: bool, request: Any, response: Any) -> Any:
        result = response.result
        result.successful, result.reason = self._tried(
            lambda: self._pipeline.teach(_subject(request.parameters), is_target)
        )
        return response

    def _on_undo(self, _: Any, response: Any) -> Any:
        response.success, response.message = self._tried(self._pipeline.undo_lesson)
        return response

    def _tried(self, action: Callable[[], str]) -> tuple[bool, str]:
        try:
            with self._busy:
                message = action()
        except InputError as error:
            return False, str(error)
        except OSError as error:
            return False, f"nothing changed, as it could not be saved: {describe_os_error(error)}"
        self._log.info(message)
        return True, message


def _subject(parameters: list[Any]) -> int | Array:
    """The value's `type` is not read, so that nobody need type it."""
    if len(parameters) != 1:
        raise InputError(_USAGE)
    name, value = parameters[0].name, parameters[0].value
    if name == "track":
        return int(value.integer_value)
    numbers = np.array(value.double_array_value or value.integer_array_value, float)
    if len(numbers) != _NUMBERS.get(name):
        raise InputError(_USAGE)
    return numbers
