"""Placing a peak between pixels."""


def vertex(before: float, peak: float, after: float) -> float:
    """How far a parabola through three neighbours peaks from the middle one."""
    bend = before - 2 * peak + after
    return float(min(max(0.5 * (before - after) / bend, -0.5), 0.5)) if bend < 0 else 0.0
