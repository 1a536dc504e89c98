"""Which contacts are a danger, and which are not yet clearly safe."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.navigation import Level
from seatrack_ros.geometry.rig import sweep_deg
from seatrack_ros.settings import AlarmSettings, ZoneSettings
from seatrack_ros.world.contacts import LIVE_S
from seatrack_ros.world.estimates import Estimates

_USUAL_CLOSING_M_S = 6.0  # With its rates, this gives a range to a contact that has none.
_SURELY_WITHIN = 2.0  # CPA limits, that one sigma more must stay inside to raise the alarm
_SAFE_PASS = 1.5  # CPA limits, that one sigma less must stay outside to clear it
_SAFE_TIME = 2.0  # TCPA limits
_SAFE_ZONE = 1.2  # a zone's radii
_SAFE_EDGE_DEG = 3.0


@dataclass(frozen=True)
class Verdicts:
    is_danger: Array
    is_safe: Array
    text: Callable[[int], str]  # of a row


def close_approaches(found: Estimates, level: Level, settings: AlarmSettings) -> Verdicts:
    approach = found.approach(level.is_steady)
    with np.errstate(divide="ignore"):
        guessed_m = _USUAL_CLOSING_M_S / abs(found.rates)
    range_m = np.where(np.isfinite(found.range_m), found.range_m, guessed_m)
    cpa_m = approach.miss * range_m
    # With nothing to measure own ship's turns, any contact that closes may be on a steady bearing.
    error_m = approach.miss_error * range_m * level.is_steady
    is_danger = found.is_closing & (approach.tcpa_s < settings.tcpa_s) & (cpa_m < settings.cpa_m)
    is_danger &= cpa_m + error_m < _SURELY_WITHIN * settings.cpa_m

    fastest_closing = 2 * found.opening_error - found.rates.real
    has_stopped_closing = fastest_closing * _SAFE_TIME * settings.tcpa_s < 1
    is_safe = has_stopped_closing | (cpa_m - error_m > _SAFE_PASS * settings.cpa_m)
    is_safe |= approach.tcpa_s + approach.tcpa_error_s < 0
    is_safe &= ~(found.range_m < settings.cpa_m)
    is_safe |= settings.cpa_m == 0

    def text(row: int) -> str:
        tcpa_s = approach.tcpa_s[row]
        if not tcpa_s > 0:
            return "is not yet clear"
        if np.isfinite(found.true_range_m[row]) and level.is_steady:
            return f"passes at {cpa_m[row]:.0f} m in {tcpa_s:.0f} s"
        return f"closes in {tcpa_s:.0f} s, and may pass near"

    return Verdicts(is_danger, is_safe, text)


def intrusions(found: Estimates, level: Level, zones: list[ZoneSettings]) -> Verdicts:
    from_bow_deg = np.degrees(found.bearing - level.bow)
    half_width_deg = np.degrees(found.size[:, 0]) / 2
    likely_m = found.range_m - found.range_error_m * found.at_most

    def is_inside(reach: float, margin_deg: float) -> Array:
        inside = np.zeros(len(found), bool)
        play_deg = half_width_deg + margin_deg
        for zone in zones:
            along_deg = (from_bow_deg - zone.from_deg + play_deg) % 360
            within = along_deg <= sweep_deg(zone) + 2 * play_deg
            inside |= within & (likely_m < reach * zone.range_m)
        return inside

    def text(row: int) -> str:
        if np.isnan(range_m := found.range_m[row]):
            return "was in a guard zone, and has no range now"
        return f"is in a guard zone, {'within' if found.at_most[row] else 'at'} {range_m:.0f} m"

    is_danger = is_inside(1, 0) & (found.is_settled | (found.unseen_s < LIVE_S))
    is_safe = ~is_inside(_SAFE_ZONE, _SAFE_EDGE_DEG) & (np.isfinite(likely_m) | (not zones))
    return Verdicts(is_danger, is_safe, text)
