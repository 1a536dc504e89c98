"""All that the page can do. Nothing here sets a parameter, so it cannot enable the head."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from std_msgs.msg import Int64, String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D

from seatrack_ros.core.boxes import Array, Boxes, around
from seatrack_ros.core.errors import InputError
from seatrack_ros.nodes.base import messages
from seatrack_ros.outputs.lookout.board import Board
from seatrack_ros.outputs.lookout.cameras import Camera
from seatrack_ros.outputs.lookout.command import Command
from seatrack_ros.outputs.lookout.live import Reply
from seatrack_ros.world.association import MOST_CONTACTS

_NO_CONTACT = 0
_CLICK_SIZE = np.zeros(2)  # A tracker takes a box with no size as a click.
_OUT_OF_SIGHT = "it is not in sight now"

Answer = Callable[[Reply], None]


class _Tracker:
    def __init__(self, node: Node, camera: str) -> None:
        self.designate = node.create_publisher(Detection2D, f"{camera}/designate", 1)
        self.release = node.create_client(Trigger, f"{camera}/release")
        self.not_target = node.create_client(SetParametersAtomically, f"{camera}/teach/not_target")
        self.undo = node.create_client(Trigger, f"{camera}/teach/undo")


class Commands:
    def __init__(self, node: Node, board: Board) -> None:
        self._node = node
        self._board = board
        self._trackers: dict[str, _Tracker] = {}
        self._acknowledged = node.create_publisher(String, "acknowledge", MOST_CONTACTS)
        self._chosen = node.create_publisher(Int64, "chosen_contact", 1)
        self._plan_click = node.create_publisher(Point, "plan_only_image_mouse_left", 1)
        self._waiting: queue.SimpleQueue[tuple[Command, Future[Reply]]] = queue.SimpleQueue()
        self._wake = node.create_guard_condition(self._obey_waiting)
        self._actions = {
            "acknowledge": self._acknowledge,
            "pick": self._pick,
            "follow": self._follow,
            "follow_place": self._follow_place,
            "follow_on_plan": self._follow_on_plan,
            "release": self._release,
            "not_target": self._not_target,
            "undo": self._undo,
        }

    def add_camera(self, camera: Camera) -> None:
        self._trackers[camera.name] = _Tracker(self._node, camera.namespace)

    def submit(self, asked: dict[str, Any]) -> "Future[Reply]":
        """From any thread."""
        reply: Future[Reply] = Future()
        self._waiting.put((Command(asked, self._board.cameras), reply))
        self._wake.trigger()
        return reply

    def _obey_waiting(self) -> None:
        while not self._waiting.empty():
            command, reply = self._waiting.get()
            if reply.set_running_or_notify_cancel():  # One that waited too long is not done late.
                try:
                    self._actions[command.action(self._actions)](command, reply.set_result)
                except InputError as error:
                    reply.set_result({"done": False, "text": f"Not done: {error}."})

    def _acknowledge(self, command: Command, answer: Answer) -> None:
        """By name, so that an alarm which the crew has yet to see is not silenced."""
        names = command.alarm_names()
        self._board.acknowledge(names)
        for alarm in self._board.alarms(time.monotonic()):
            if alarm.name in names and not alarm.acknowledged:
                self._acknowledged.publish(String(data=alarm.name))
        answer({"done": True})

    def _pick(self, command: Command, answer: Answer) -> None:
        camera = command.camera()
        track = camera.track_near(command.place(), command.reach(), command.stamp_ns())
        if not len(track):
            answer({"done": True})
            return
        row = self._board.row_of(camera.name, int(track.ids[0]), track.kinds[0], time.monotonic())
        answer({"done": True, "row": asdict(row), "box": camera.places_of(track)[0].tolist()})

    def _follow(self, command: Command, answer: Answer) -> None:
        """An unseen contact can still be chosen, for a head to turn to when it shows again."""
        now_s = time.monotonic()
        contact = command.contact()
        tracks = self._board.tracks_of(contact, now_s) if contact else command.tracks()
        boxes = {
            name: found
            for name, track in (tracks or {}).items()
            if (camera := self._board.cameras.get(name)) and camera.health(now_s).watching
            if len(found := camera.tracks()[camera.tracks().ids == track])
        }
        if tracks is None or not (boxes or contact):
            raise InputError(_OUT_OF_SIGHT)
        for name, found in boxes.items():
            self._designate(name, found.xywh[0])
        self._release_all(but=set(boxes))
        self._chosen.publish(Int64(data=contact or _NO_CONTACT))
        answer({"done": True})

    def _follow_place(self, command: Command, answer: Answer) -> None:
        camera = command.camera()
        if not camera.health(time.monotonic()).watching:
            raise InputError(f"{camera.name} cannot see")
        self._designate(camera.name, around(camera.pixel_at(command.place()), _CLICK_SIZE))
        self._release_all(but={camera.name})
        self._chosen.publish(Int64(data=_NO_CONTACT))
        answer({"done": True})

    def _follow_on_plan(self, command: Command, answer: Answer) -> None:
        x, y = command.pixel()
        if not self._plan_click.get_subscription_count():
            raise InputError("fusion does not answer")
        self._plan_click.publish(Point(x=x, y=y))
        answer({"done": True})

    def _release(self, _: Command, answer: Answer) -> None:
        self._release_all(but=set())
        self._chosen.publish(Int64(data=_NO_CONTACT))
        answer({"done": True})

    def _not_target(self, command: Command, answer: Answer) -> None:
        calls = {}
        for name, track in command.tracks().items():
            value = ParameterValue(type=ParameterType.PARAMETER_INTEGER, integer_value=track)
            subject = Parameter(name="track", value=value)
            request = SetParametersAtomically.Request(parameters=[subject])
            calls[name] = self._trackers[name].not_target, request
        _call_all(calls, lambda reply: (reply.result.successful, reply.result.reason), answer)

    def _undo(self, command: Command, answer: Answer) -> None:
        calls = {name: (self._trackers[name].undo, Trigger.Request()) for name in command.tracks()}
        _call_all(calls, lambda reply: (reply.success, reply.message), answer)

    def _designate(self, camera: str, box: Array) -> None:
        publisher = self._trackers[camera].designate
        if not publisher.get_subscription_count():
            raise InputError(f"the tracker of {camera} cannot follow")
        publisher.publish(messages.detections(messages.header(0, ""), Boxes.of(box)).detections[0])

    def _release_all(self, but: set[str]) -> None:
        for name, tracker in self._trackers.items():
            if name not in but and tracker.release.service_is_ready():
                tracker.release.call_async(Trigger.Request())


def _call_all(
    calls: dict[str, tuple[Any, Any]], read: Callable[[Any], tuple[bool, str]], answer: Answer
) -> None:
    """Each camera's client and request. The answer names those in which it was done."""
    if not calls:
        raise InputError(_OUT_OF_SIGHT)
    if absent := [name for name, (client, _) in calls.items() if not client.service_is_ready()]:
        raise InputError(f"the tracker of {', '.join(absent)} does not answer")
    outcomes: dict[str, tuple[bool, str]] = {}

    def note(name: str, future: Any) -> None:
        outcomes[name] = read(future.result())
        if len(outcomes) == len(calls):
            done = [name for name, (is_done, _) in outcomes.items() if is_done]
            refusals = [f"Not done in {n}: {why}." for n, (ok, why) in outcomes.items() if not ok]
            answer({"done": bool(done), "cameras": done, "text": " ".join(refusals)})

    for name, (client, request) in calls.items():
        client.call_async(request).add_done_callback(partial(note, name))
