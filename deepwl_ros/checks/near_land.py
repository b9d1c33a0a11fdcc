"""A wall that comes near enough fills the view, and then shows no waterline at all."""

from dataclasses import replace

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.clearance import LONGEST_GAP
from deepwl_ros.geometry.ranges import BINS, Ranges

FILLS_VIEW = (
    "something very near fills the view, so its last ranges are repeated; "
    "back away from it, or uncover the lens"
)


class NearLand:
    """Remembers the bearings that had land at the foot of the frame, while they are unknown."""

    def __init__(self) -> None:
        self._ranges = np.full(BINS, np.nan, np.float32)
        self._seen_at = np.full(BINS, -np.inf)

    def repeat(self, ranges: Ranges, way_ahead: Array, now: float) -> Ranges:
        age = now - self._seen_at
        lost = np.isnan(ranges.scan) & np.isfinite(self._ranges) & (age >= 0) & (age < LONGEST_GAP)
        scan, near = np.where(lost, self._ranges, ranges.scan), lost | ranges.at_foot
        self._ranges = np.where(near, scan, np.float32(np.nan))
        # A small thing is forgotten, or an autopilot would steer round it blind.
        self._seen_at[near if self.fills(way_ahead) else ranges.at_foot] = now
        return replace(ranges, scan=scan, at_foot=near)

    def fills(self, way_ahead: Array) -> bool:
        return bool(np.isfinite(self._ranges[way_ahead]).mean() > 0.5)
