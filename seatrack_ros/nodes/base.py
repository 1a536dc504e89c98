"""What every node shares: settings as ROS parameters, messages, and a clean start and end."""

import array
import gc
import importlib
import re
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import Field
from functools import cache
from typing import Any, Generic, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from seatrack_ros.core.allocator import reuse_freed_memory
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError, describe_os_error, without_passwords
from seatrack_ros.core.parameters import belongs_to_ros, changed, parameters
from seatrack_ros.core.yaml_files import as_written
from seatrack_ros.recordings.addresses import shown
from seatrack_ros.recordings.messages import Messages

S = TypeVar("S")
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
WALL_CLOCK = Clock(clock_type=ClockType.STEADY_TIME)  # Timers must run when simulated time stops.
stopping = threading.Event()


@cache
def message_class(name: str) -> Any:
    package, _, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), kind)


def _pack(data: Array) -> "array.array[int]":
    packed = array.array(data.dtype.char)  # rclpy checks any other type item by item.
    packed.frombytes(data.view("B").data)
    return packed


messages = Messages(message_class, _pack)


def status(
    name: str, text: str, values: Mapping[str, Any], level: bytes = DiagnosticStatus.OK
) -> Any:
    pairs = [
        KeyValue(key=key, value=f"{value:.6g}" if isinstance(value, float) else str(value))
        for key, value in values.items()
        if value is not None
    ]
    return DiagnosticStatus(level=level, name=name, message=text, values=pairs)


def level_of(problem: str, failed: bool) -> bytes:
    if failed:
        return DiagnosticStatus.ERROR
    return DiagnosticStatus.WARN if problem else DiagnosticStatus.OK


class BaseNode(Node, Generic[S]):
    def __init__(self, name: str, defaults: Callable[[Mapping[str, Any]], S]) -> None:
        """`defaults` may look at the values given at the start, as a band's defaults do."""
        super().__init__(name)
        # rclpy has no public way to see a value that was given but never declared.
        given = {n: p.value for n, p in self._parameter_overrides.items() if not belongs_to_ros(n)}
        given = as_written(given, sys.argv)
        self.settings: S = changed(defaults(given), given)
        for key, value, entry in parameters(self.settings):
            public = shown(value) if isinstance(value, str) else value  # Any node can read it.
            self.declare_parameter(key, public, _descriptor(entry), ignore_override=True)
        self.add_on_set_parameters_callback(self._on_parameters)
        self._diagnostics: Any = None
        self._problem = ""
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)

    def apply(self, settings: S) -> None:
        """Take changed settings, or raise InputError to refuse them."""

    def run(self) -> None:
        self.spin_until(lambda: False)

    def close(self) -> None:
        """Called once at the end, while publishing still works."""

    def spin_once(self) -> None:
        """Handle one thing that is ready, without waiting."""
        self._spinner.spin_once(0)

    def spin_until(self, done: Callable[[], bool], step_s: float = 0.05) -> None:
        while not stopping.is_set() and not done():
            self._spinner.spin_once(step_s)

    def diagnose(self, problem: str, values: Mapping[str, Any], failed: bool = False) -> None:
        """Publish this node's state on /diagnostics, and log a problem when it is new.

        A problem is a warning, or an error if the node has `failed` to do its job.
        """
        gist = re.sub(r"[\d.]+", "", problem)  # Counts change with every report.
        if problem and gist != self._problem:
            if failed:
                self.get_logger().error(problem)
            else:
                self.get_logger().warning(problem)
        self._problem = gist
        publisher = self._diagnostics or self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._diagnostics = publisher
        level = level_of(problem, failed)
        report = DiagnosticArray(
            status=[status(self.get_fully_qualified_name(), problem or "OK", values, level)]
        )
        report.header.stamp = self.get_clock().now().to_msg()
        publisher.publish(report)

    def _on_parameters(self, changes: list[Any]) -> Any:
        try:
            values = {p.name: p.value for p in changes if not belongs_to_ros(p.name)}
            settings = changed(self.settings, values)
            self.apply(settings)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)


def run_node(build: Callable[[], BaseNode[Any]]) -> int:
    reuse_freed_memory()
    gc.freeze()  # Or each full collection walks all that was imported, and stalls a node for 50 ms.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # such as a parameter file that cannot be parsed
        print(without_passwords(" ".join(str(error).split())), file=sys.stderr)
        return 1
    try:
        threadpool_limits(1)  # Idle BLAS threads spin, and would take other nodes' cores.
        node = build()
        try:
            node.run()
        finally:
            node.close()
            node.destroy_node()
    except (InputError, OSError) as error:
        text = describe_os_error(error) if isinstance(error, OSError) else str(error)
        rclpy.logging.get_logger("seatrack").error(text)
        return 1
    finally:
        rclpy.try_shutdown()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)  # Launch repeats the terminal's Ctrl-C.
    return 0


def _descriptor(entry: Field[Any]) -> Any:
    about = entry.metadata
    descriptor = ParameterDescriptor(
        description=about["description"],
        read_only=about["fixed"],
        dynamic_typing=True,  # so that 1 is accepted for 1.0; `changed` checks the type
        additional_constraints=", ".join(about["choices"]),
    )
    if limits := about["limits"]:
        if isinstance(entry.default, int):
            descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
        else:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=limits[0], to_value=limits[1])
            ]
    return descriptor
