"""Whether the waterline lies above the horizon, where no waterline can."""

import math
from dataclasses import replace

import numpy as np

from deepwl_ros.geometry.clearance import GRACE, LONGEST_GAP
from deepwl_ros.geometry.ranges import Ranges

FAR_ABOVE = 2.0  # degrees, beyond attitude_error
# Of the bearings with a line. A wrong roll lifts only those at one side.
FRACTION, FEWEST_BEARINGS = 0.2, 10


def horizon_fault(ranges: Ranges, tolerance: float) -> str:
    """`tolerance` is in degrees."""
    high = ranges.above_horizon[(ranges.above_horizon > tolerance) & np.isnan(ranges.scan)]
    if len(high) < max(FEWEST_BEARINGS, FRACTION * np.isfinite(ranges.above_horizon).sum()):
        return ""
    return (
        f"the waterline is {np.median(high):.1f} degrees above the horizon; "
        "unless something is very near, check camera_pitch, camera_roll and the IMU"
    )


def without_clear(ranges: Ranges) -> Ranges:
    """A near wall also lifts the line, so the ranges stay."""
    scan = np.where(np.isinf(ranges.scan), np.float32(np.nan), ranges.scan)
    return replace(ranges, scan=scan, seen_to=np.zeros_like(ranges.seen_to))


class HorizonCheck:
    """A tilt that is wrong on some bearings is wrong on all, so a lasting one spoils the frame."""

    def __init__(self) -> None:
        self._since = self._last = -math.inf

    def fault(self, ranges: Ranges, attitude_error: float, now: float | None) -> str:
        """`now` is None for a single picture, which no later frame can bear out."""
        fault = horizon_fault(ranges, FAR_ABOVE + attitude_error)
        if now is None:
            return fault
        if not 0 < now - self._last <= LONGEST_GAP:
            self._since = now
        self._last = now if fault else -math.inf
        return fault if now - self._since >= GRACE else ""
