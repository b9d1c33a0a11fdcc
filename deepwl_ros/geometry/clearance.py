"""Ranges as three numbers for a simple controller: free water ahead, to the left and right."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.ranges import BEARINGS, BIN_WIDTH, Ranges
from deepwl_ros.geometry.viewpoint import Viewpoint

# Seconds for which the last good look stands in for bad frames, and for a single bad frame.
GRACE, LONGEST_GAP = 0.25, 1.0
STEADY = 1.0  # seconds for which a larger clearance must last
MOST_FRAMES = 256  # remembered, even if the clock stands still
FORWARD, LEFTWARD = np.cos(BEARINGS), np.sin(BEARINGS)


class Clearance(NamedTuple):
    """Metres from the origin of `base_frame`. None is NaN or infinite."""

    ahead: float = 0.0  # of water seen, in a corridor as wide as the boat
    left: float = 0.0  # sideways, to the nearest bank in view
    right: float = 0.0


class FreeWater(NamedTuple):
    """What one frame shows. By default, nothing."""

    to_banks: Clearance = Clearance(math.inf, math.inf, math.inf)
    seen: Clearance = Clearance()  # up to a bank, or to where the view ends


def free_water(ranges: Ranges, viewpoint: Viewpoint, boat_width: float) -> FreeWater:
    scan, limit = ranges.scan, ranges.range_max
    inside = _corridor(BEARINGS, boat_width)
    in_the_way = np.isfinite(scan) & (scan <= inside)
    # Land at the foot of the frame may begin anywhere under it.
    banks = np.where(ranges.at_foot, 0, scan)[in_the_way] * FORWARD[in_the_way]
    bank_ahead = float(banks.min(initial=limit))

    # Unseen water ends the corridor, unless that part of the corridor is under the frame.
    ends = np.minimum(inside, limit)
    short = np.flatnonzero((ranges.seen_to < ends) & ~in_the_way & ~np.isinf(scan))
    exits = np.column_stack([FORWARD[short], LEFTWARD[short]]) * ends[short, None]
    short = short[viewpoint.shows(exits) | (ends[short] == limit) | (ranges.seen_to[short] > 0)]
    seen_ahead = float((ranges.seen_to[short] * FORWARD[short]).min(initial=bank_ahead))

    left, right = (
        _to_side(scan[side & ~in_the_way], LEFTWARD[side & ~in_the_way])
        for side in (LEFTWARD > BIN_WIDTH / 2, LEFTWARD < -BIN_WIDTH / 2)
    )
    return FreeWater(
        Clearance(bank_ahead, left or math.inf, right or math.inf),
        Clearance(seen_ahead, min(left, limit), min(right, limit)),
    )


def _corridor(bearings: Array, width: float) -> Array:
    """How far each bin stays inside a corridor along bearing 0."""
    nearest_edge = np.maximum(np.abs(np.sin(bearings)) - BIN_WIDTH / 2, 1e-9)
    return np.where(np.cos(bearings) > BIN_WIDTH / 2, width / 2 / nearest_edge, 0)


def _to_side(scan: Array, leftward: Array) -> float:
    """Infinite for water with no bank, and 0 if nothing is known."""
    if np.isnan(scan).all():
        return 0.0
    nearest = np.nanargmin(np.minimum(scan, np.finfo(np.float32).max))
    return float(scan[nearest] * abs(leftward[nearest]))


def shows_way_ahead(ranges: Ranges, viewpoint: Viewpoint, boat_width: float) -> bool:
    """It holds a range, or most of it is known."""
    if (ranges.scan <= _corridor(BEARINGS - viewpoint.heading, boat_width)).any():
        return True
    return bool(np.isnan(ranges.scan[viewpoint.way_ahead]).mean() < 0.5)


class _Timed(NamedTuple):
    time: float
    clearance: Clearance


class SteadyClearance:
    """A bank lowers it at once, and a lost view after the GRACE. It rises once that is STEADY."""

    def __init__(self) -> None:
        self._seen: deque[_Timed] = deque(maxlen=MOST_FRAMES)
        self._lows: deque[_Timed] = deque(maxlen=MOST_FRAMES)

    def update(self, water: FreeWater, now: float, blind: bool) -> Clearance:
        while self._seen and not (
            0 <= now - self._seen[0].time < (GRACE if len(self._seen) > 1 else LONGEST_GAP)
        ):
            self._seen.popleft()
        if blind:
            self._seen.clear()
        self._seen.append(_Timed(now, Clearance() if blind else water.seen))
        seen = np.max([each.clearance for each in self._seen], axis=0)

        while self._lows and not 0 <= now - self._lows[0].time < STEADY:
            self._lows.popleft()
        self._lows.append(_Timed(now, Clearance(*np.minimum(seen, water.to_banks).tolist())))
        return Clearance(*map(min, zip(*(each.clearance for each in self._lows), strict=True)))
