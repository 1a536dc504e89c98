"""How long a contact that no camera sees is kept."""

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.navigation import Level
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.view import FOOT, LEFT, RIGHT, TOP, CameraView
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.contacts import LIVE_S, Contacts
from seatrack_ros.world.estimates import Estimates


class Keeper:
    """Only the time for which a camera looks at a contact and misses it counts against it."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._edges: dict[str, Array] = {}

    def note_view(self, camera: str, view: CameraView) -> None:
        self._edges[camera] = view.edges

    def lifetimes_s(
        self,
        contacts: Contacts,
        found: Estimates,
        is_alarmed: Array,
        watching: list[str],
        level: Level,
        settings: FusionSettings,
    ) -> Array:
        """From its last sighting; 0 where `keep_s` is enough."""
        lifetimes_s = np.where(found.unseen_s < LIVE_S, 0, contacts.kept_s)
        is_hidden = found.is_settled & ~self._is_in_view(found, watching, level)
        is_hidden |= contacts.is_crossing
        coasting_s = np.minimum(found.unseen_s + settings.keep_s, settings.coast_s)
        lifetimes_s = np.maximum(lifetimes_s, coasting_s * is_hidden)
        # A danger does not pass because it was lost from sight.
        tcpa_s = np.nan_to_num(found.approach(level.is_steady).tcpa_s)
        ahead_s = np.clip(tcpa_s, 0, settings.alarms.tcpa_s)
        at_loss = (found.unseen_s < LIVE_S) & is_alarmed
        return np.where(at_loss, ahead_s + settings.coast_s, lifetimes_s)

    def _is_in_view(self, found: Estimates, watching: list[str], level: Level) -> Array:
        bearing, elevation = found.sight.T
        half_width, half_height = found.size.T / 2
        in_view = np.zeros(len(found), bool)
        for edges in (self._edges[name] for name in watching if name in self._edges):
            left, right = edges[[LEFT, RIGHT], 0]
            to_far_side = (bearing - half_width - left) % (2 * np.pi) + 2 * half_width
            in_view |= (
                (to_far_side < (right - left) % (2 * np.pi))
                & (elevation - half_height > edges[FOOT, 1])
                & (elevation < edges[TOP, 1])
            )
        return in_view & ~self._rig.is_blind(np.column_stack([bearing - level.bow, elevation]))
