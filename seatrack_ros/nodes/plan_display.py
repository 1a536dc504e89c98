"""Fusion's plan view as markers and pictures, and the contact that a click on it chooses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped, TransformStamped
from rclpy.node import Node
from std_msgs.msg import Int64

from seatrack_ros.core.boxes import Array, window
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.nodes import contact_messages
from seatrack_ros.nodes.base import LATCHED, messages
from seatrack_ros.nodes.contact_messages import PLAN_FRAME
from seatrack_ros.nodes.picture_topics import PictureTopics
from seatrack_ros.nodes.sheet_markers import SheetMarkers
from seatrack_ros.outputs.plan import picked, plan_sheet
from seatrack_ros.outputs.plan_scale import AutoScale
from seatrack_ros.outputs.sheet import PLOT, Sheet
from seatrack_ros.settings import VesselSettings
from seatrack_ros.world.snapshot import Snapshot


class PlanDisplay:
    def __init__(
        self,
        node: Node,
        vessel: VesselSettings,
        snapshot: Callable[[], Snapshot],
        fixed_range_m: Callable[[], float],
    ) -> None:
        self._log = node.get_logger()
        self._frame = vessel.frame
        self._snapshot = snapshot
        self._fixed_range_m = fixed_range_m
        self._scale = AutoScale()
        self._chosen = 0
        self._shown: tuple[Sheet, Snapshot] | None = None
        # A child of the vessel's frame, so that RViz has a tree whatever that frame is called.
        link = TransformStamped(header=messages.header(0, vessel.frame), child_frame_id=PLAN_FRAME)
        link.transform.translation.z = -vessel.height_m
        self._markers = SheetMarkers(node, [link])
        self._whole = PictureTopics(node, "plan_image")
        self._plot = PictureTopics(node, "plan_only_image")
        self._choices = node.create_publisher(Int64, "chosen_contact", 1)
        node.create_subscription(Int64, "chosen_contact", self._on_chosen, 1)
        node.create_subscription(Int64, "followed_contact", self._on_chosen, LATCHED)
        node.create_subscription(PointStamped, "/clicked_point", self._on_click, 1)
        for pictures, corner in ((self._whole, np.zeros(2)), (self._plot, PLOT[:2])):
            node.create_subscription(
                Point,
                f"{pictures.topic}_mouse_left",
                lambda tap, corner=corner: self._choose(lambda _: corner + (tap.x, tap.y)),
                1,
            )

    def labels(self, header: Any, snapshot: Snapshot) -> Any:
        return contact_messages.labels(header, snapshot, self._chosen)

    def draw(self) -> None:
        self._shown = None
        has_picture = self._whole.is_watched or self._plot.is_watched
        if not (has_picture or self._markers.is_watched):
            return
        sheet, snapshot = self._shown = self._drawn()
        if self._markers.is_watched:
            self._markers.publish(sheet)
        if has_picture:
            header = messages.header(round(snapshot.time_s * NANOSECONDS), self._frame)
            picture = sheet.picture()
            self._whole.publish(header, picture)
            self._plot.publish(header, picture[window(PLOT, picture.shape)])

    def _drawn(self) -> tuple[Sheet, Snapshot]:
        snapshot = self._snapshot()
        scale = self._scale.update(snapshot, self._fixed_range_m())
        return plan_sheet(snapshot, scale, self._chosen), snapshot

    def _on_chosen(self, message: Any) -> None:
        self._chosen = message.data

    def _on_click(self, message: Any) -> None:
        if message.header.frame_id in (PLAN_FRAME, self._frame):
            self._choose(lambda sheet: sheet.pixels(np.array([message.point.x, message.point.y])))
        else:
            self._log.warning(f"to pick a contact, set RViz's fixed frame to {PLAN_FRAME}")

    def _choose(self, where: Callable[[Sheet], Array]) -> None:
        """By the sheet that the user saw, since labels move."""
        sheet, snapshot = self._shown or self._drawn()
        point_px = where(sheet)
        if np.isfinite(point_px).all() and (identity := picked(sheet, snapshot, point_px)):
            self._choices.publish(Int64(data=identity))
