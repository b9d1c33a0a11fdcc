"""Carries the map of water from frame to frame, so that its line neither flickers nor lags.

The last map is moved as the view moved. Near its line it is averaged with the new one. Farther off,
a change is believed once two frames in a row show it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.detection.motion import GreyFrame, motion_between

LONGEST_GAP = 0.75  # seconds
MEMORY = 0.75  # the share of the last map in the next
# In cells of the map, which are 4 reference pixels wide with the shipped model.
WOBBLE = 4  # how far from the last line a new one is still the same line
# How far a new thing may move between the two frames that confirm it: a frame's width a second.
SPEED, LEAST_REACH = 360, 24
MOST_DOUBTS = 1000


@dataclass(frozen=True)
class WaterMap:
    logits: Array  # positive where there is water
    trust: Array  # from 0 to 1: how likely a line through each cell is right


@dataclass(frozen=True)
class _Memory:
    time: float
    frame_size: tuple[int, int]
    glimpse: GreyFrame
    water: WaterMap
    surprises: Array  # where the frame itself contradicted the map, and was not yet believed


class Tracker:
    def __init__(self) -> None:
        self._last: _Memory | None = None

    def reset(self) -> None:
        self._last = None

    def update(
        self, seen: WaterMap, overview: Array, frame_size: tuple[int, int], time: float
    ) -> tuple[WaterMap, Array]:
        """The steadied map, and the x, y of cells in which only this frame has seen land."""
        last, now = self._last, GreyFrame(overview)
        motion = None
        if last and last.frame_size == frame_size and 0 < time - last.time <= LONGEST_GAP:
            motion = motion_between(last.glimpse, now, last.water.logits)
        if last is None or motion is None:
            self._last = _Memory(time, frame_size, now, seen, np.zeros_like(seen.logits, np.uint8))
            return seen, np.empty((0, 2))

        def carried(values: Array, onto: Array) -> Array:
            # What has just come into view keeps the values of `onto`.
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(
                values, motion, size_of(values), onto.copy(), flags, cv2.BORDER_TRANSPARENT
            )

        before = carried(last.water.logits, seen.logits)
        was_water, is_water = ((each > 0).view(np.uint8) for each in (before, seen.logits))
        # Neither value is within a wobble: no water where there is some now, or no land likewise.
        surprises = (is_water > _grown(was_water, WOBBLE)) | (
            1 - is_water > _grown(1 - was_water, WOBBLE)
        )
        surprises = surprises.view(np.uint8)
        memory = np.full_like(before, MEMORY)
        if surprises.any():
            reach = max(LEAST_REACH, round(SPEED * (time - last.time)))
            confirmed = surprises & _grown(last.surprises, reach)
            memory[_grown(surprises, WOBBLE + 2) > 0] = 1
            memory[_grown(confirmed, WOBBLE + 2) > 0] = 0
        trusted = carried(last.water.trust, seen.trust)
        steady = WaterMap(
            *(
                new + memory * (old - new)
                for old, new in ((before, seen.logits), (trusted, seen.trust))
            )
        )
        self._last = _Memory(time, frame_size, now, steady, surprises)
        new_land = cv2.findNonZero(((surprises > is_water) & (steady.logits > 0)).view(np.uint8))
        if new_land is None:
            return steady, np.empty((0, 2))
        return steady, new_land.reshape(-1, 2)[:: 1 + len(new_land) // MOST_DOUBTS]


def _grown(cells: Array, reach: int) -> Array:
    return cv2.dilate(cells, np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))
