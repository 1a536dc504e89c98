"""A camera's health, and the picture that its boxes refer to, as a DiagnosticStatus."""

from typing import Any

from seatrack_ros.core.health import Health, State
from seatrack_ros.core.picture import MOST_ZOOM, PictureFormat
from seatrack_ros.nodes.base import level_of, status


def health_message(camera: str, health: Health, picture: PictureFormat | None = None) -> Any:
    values: dict[str, Any] = {"state": health.state.value}
    if picture:
        values["width"], values["height"] = picture.size
        values["rectified"] = str(picture.rectified).lower()
        values["quarter_turns"] = picture.quarter_turns
        if picture.zoom != 1:
            values["zoom"] = f"{picture.zoom:.4g}"
    return status(camera, health.cause, values, level_of(health.cause, not health.watching))


def read_health(message: Any) -> tuple[Health, PictureFormat | None]:
    values = {pair.key: pair.value for pair in message.values}
    try:
        health = Health(State(values["state"]), message.message)
        if "width" not in values:
            return health, None
        size = int(values["width"]), int(values["height"])
        turns = int(values["quarter_turns"]) if "quarter_turns" in values else None
        zoom = float(values.get("zoom", 1))
        if not 1 / MOST_ZOOM <= zoom <= MOST_ZOOM:
            raise ValueError(zoom)
    except (KeyError, ValueError):
        return Health(State.SILENT, "its `health` message cannot be read"), None
    return health, PictureFormat(size, values.get("rectified") == "true", turns, zoom)
