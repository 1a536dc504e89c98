"""The plan's sheet in RViz: markers true to scale, and a frame from which all of them show."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, TransformStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from seatrack_ros.nodes.base import LATCHED, messages
from seatrack_ros.nodes.contact_messages import PLAN_FRAME
from seatrack_ros.outputs.sheet import BACKGROUND, HEIGHT_PX, WIDTH_PX, Layer, Shape, Sheet, outline

EYE_FRAME = "seatrack_plan_eye"  # RViz's camera rides on it, since no message can set its zoom.
_FIELD_DEG = 45  # RViz's, from top to foot, however narrow its view is
_NARROWEST_VIEW = 0.75  # width over height that holds the sheet; less would shrink its letters
_EYE_HEIGHT_PX = WIDTH_PX / _NARROWEST_VIEW / 2 / math.tan(math.radians(_FIELD_DEG / 2))
_LIFE_S = 2
_LAYER_PX = 0.5  # in height, so that what lies on top is not lost in the depth buffer's rounding
_SPACE = 0.55  # RViz takes half of scale.x as the width of a space, and by default almost none.
# Publish Point fires only on what is drawn, and letters are mostly holes.
_BACKING = Shape(
    "backing", outline(np.array([0, 0, WIDTH_PX, HEIGHT_PX])), BACKGROUND, fill=Layer.BACKING
)


class SheetMarkers:
    def __init__(self, node: Node, links: list[Any]) -> None:
        """`links`: other static transforms of the node's, as a late listener gets one message."""
        self._markers = node.create_publisher(MarkerArray, "markers", 3)
        self._frames = node.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._links = links
        self._eye: list[float] = []
        self._place_eye(Sheet([]))

    @property
    def is_watched(self) -> bool:
        return bool(self._markers.get_subscription_count())

    def publish(self, sheet: Sheet) -> None:
        """Each array replaces the last, and all expire if the node stops."""
        self._place_eye(sheet)
        header = messages.header(0, PLAN_FRAME)  # A zero stamp asks RViz for the latest transform.
        drawn = [Marker(header=header, action=Marker.DELETEALL)]
        for index, shape in enumerate([_BACKING, *sheet.shapes]):
            marker = _marker(shape, sheet)
            marker.header = header
            marker.id = index
            drawn.append(marker)
        self._markers.publish(MarkerArray(markers=drawn))

    def _place_eye(self, sheet: Sheet) -> None:
        middle = sheet.metres(np.array([WIDTH_PX, HEIGHT_PX]) / 2)
        eye = [*middle.tolist(), _EYE_HEIGHT_PX * sheet.metres_per_px]
        if eye != self._eye:
            self._eye = eye
            link = TransformStamped(header=messages.header(0, PLAN_FRAME), child_frame_id=EYE_FRAME)
            link.transform.translation = messages.vector(*eye)
            self._frames.publish(TFMessage(transforms=[*self._links, link]))


def _marker(shape: Shape, sheet: Sheet) -> Any:
    blue, green, red = (part / 255 for part in shape.colour)
    colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
    marker = Marker(ns=shape.group, color=colour, lifetime=Duration(sec=_LIFE_S))
    points = sheet.metres(shape.points).astype(float)
    size_m = float(shape.size_px * sheet.metres_per_px)
    height_m = float((shape.layer - Layer.LINES) * _LAYER_PX * sheet.metres_per_px)
    if shape.text:
        marker.type = Marker.TEXT_VIEW_FACING
        marker.text = shape.text
        marker.pose = messages.pose(float(points[0, 0]), float(points[0, 1]), height_m)
        marker.scale = Vector3(x=size_m * _SPACE, z=size_m)
        return marker
    marker.points = [Point(x=x, y=y, z=height_m) for x, y in points.tolist()]
    if shape.fill is not None:
        first, *rest = marker.points
        marker.type = Marker.TRIANGLE_LIST
        marker.points = [p for pair in pairwise(rest) for p in (first, *pair)]
        marker.colors = [colour] * len(marker.points)  # With one colour, RViz would shade it.
        marker.scale = Vector3(x=1.0, y=1.0, z=1.0)
    else:
        marker.type = Marker.LINE_LIST  # RViz pinches a strip at each sharp corner.
        marker.points = [point for pair in pairwise(marker.points) for point in pair]
        marker.scale.x = size_m
    return marker
