"""A situation as standard messages."""

from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from seatrack_ros.core.boxes import Array
from seatrack_ros.evaluation.contacts import Members
from seatrack_ros.nodes.base import messages, status
from seatrack_ros.outputs.plan import Shape
from seatrack_ros.recordings.messages import TARGET_CLASS
from seatrack_ros.world.snapshot import Report, Situation

PLAN_FRAME = "seatrack_plan"
_BEARING_ERROR = np.radians(0.1)


def bearings(header: Any, situation: Situation) -> Any:
    found = [
        _detection(header, c, c.line_of_sight, 1.0, np.zeros((3, 3))) for c in situation.contacts
    ]
    return Detection3DArray(header=header, detections=found)


def contacts(header: Any, situation: Situation) -> Any:
    found = []
    for contact in situation.contacts:
        if contact.position is not None and contact.range_m and contact.range_error_m:
            along = np.outer(contact.line_of_sight, contact.line_of_sight)
            across_m = contact.range_m * _BEARING_ERROR
            covariance = along * contact.range_error_m**2 + (np.eye(3) - along) * across_m**2
            found.append(_detection(header, contact, contact.position, contact.range_m, covariance))
    return Detection3DArray(header=header, detections=found)


def details(header: Any, situation: Situation) -> Any:
    statuses = []
    for contact in situation.contacts:
        values = {
            "cameras": ",".join(contact.tracks),
            "tracks": ",".join(map(str, contact.tracks.values())),
            "confidence": contact.confidence,
            "bearing_deg": contact.bearing_deg,
            "bearing_reference": "relative" if situation.heading_deg is None else "true",
            "bearing_rate_deg_s": contact.bearing_rate_deg_s,
            "range_m": contact.range_m or "unknown",
            "range_error_m": contact.range_error_m,
            "steady_bearing": str(contact.steady).lower(),
        }
        level = DiagnosticStatus.WARN if contact.steady else DiagnosticStatus.OK
        text = (
            "steady bearing, growing" if contact.steady else "seen" if contact.tracks else "unseen"
        )
        statuses.append(status(str(contact.identity), text, values, level))
    return DiagnosticArray(header=header, status=statuses)


def read_members(message: Any) -> Members:
    members = {}
    for entry in message.status:
        values = {pair.key: pair.value.split(",") for pair in entry.values}
        pairs = zip(values["cameras"], values["tracks"], strict=True)
        members[int(entry.name)] = {camera: int(track) for camera, track in pairs if camera}
    return members


def markers(shapes: list[Shape], radius_m: float) -> Any:
    """Each array replaces the last, and all expire if the node stops."""
    header = messages.header(0, PLAN_FRAME)  # A zero stamp asks RViz for the latest transform.
    drawn = [Marker(header=header, action=Marker.DELETEALL)]
    for index, shape in enumerate(shapes):
        blue, green, red = (part / 255 for part in shape.colour)
        colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        marker = Marker(
            header=header, ns=shape.group, id=index, color=colour, lifetime=Duration(sec=2)
        )
        if shape.text:
            marker.type, marker.text = Marker.TEXT_VIEW_FACING, shape.text
            marker.pose, marker.scale.z = messages.pose(*map(float, shape.points[0])), radius_m / 30
        else:
            marker.type, marker.scale.x = Marker.LINE_STRIP, shape.weight * radius_m / 300
            marker.points = [Point(x=x, y=y) for x, y in shape.points.astype(float).tolist()]
        drawn.append(marker)
    return MarkerArray(markers=drawn)


def _detection(
    header: Any, contact: Report, position: Array, distance: float, covariance: Array
) -> Any:
    pose, (width, height) = messages.pose(*position.tolist()), (contact.size * distance).tolist()
    full = np.zeros((6, 6))
    full[:3, :3] = covariance
    return Detection3D(
        header=header,
        results=[messages.hypothesis(TARGET_CLASS, contact.confidence, pose, full.ravel())],
        bbox=BoundingBox3D(center=pose, size=Vector3(x=width, y=width, z=height)),
        id=str(contact.identity),
    )
