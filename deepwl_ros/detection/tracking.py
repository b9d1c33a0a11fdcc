"""Carries the map of water from frame to frame, so that its line neither flickers nor lags.

The last map is moved as the view moved. Near its line it is averaged with the new one. Farther off,
a change is believed once two frames in a row show it.
"""

from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.detection.motion import GreyFrame, motion_between
from deepwl_ros.detection.peepholes import cut

LONGEST_GAP = 0.75  # seconds
LASTING, TICK = 0.15, 0.01  # seconds: glints and spray come and go sooner than LASTING
OLDEST = 255  # TICKs
MEMORY = 0.75  # the share of the last map in the next
# In cells of the map, which are 4 reference pixels wide with the shipped model.
WOBBLE = 4  # how far from the last line a new one is still the same line
# How far a new thing may move between the two frames that confirm it: a frame's width a second.
SPEED, LEAST_REACH = 360, 24
DRIFT = 60  # cells a second, by which land may move and keep its age
HEADROOM = 16  # above the highest water, for the view to move in
MOST_NEW_CELLS = 1000


@dataclass(frozen=True)
class WaterMap:
    logits: Array  # positive where there is water
    trust: Array  # from 0 to 1: how likely a line through each cell is right


@dataclass(frozen=True)
class TrackedMap:
    water: WaterMap
    # x, y of the cells in which only this frame has seen land.
    new_land: Array = field(default_factory=lambda: np.empty((0, 2)))
    # For each cell, whether land by it has lasted. None where that cannot be known, so all counts.
    lasting: Array | None = None


@dataclass(frozen=True)
class _Memory:
    time: float
    frame_size: tuple[int, int]
    grey: GreyFrame
    number: int
    water: WaterMap
    surprises: Array  # where the frame itself contradicted the map, and was not yet believed
    land_age: Array  # in TICKs, from 1; 0 on water


@dataclass(frozen=True)
class Step:
    """A new frame, and how it follows from the last."""

    time: float
    frame_size: tuple[int, int]
    grey: GreyFrame
    number: int = 0  # frames since the sequence began
    last: _Memory | None = None
    motion: Array | None = None  # from cells now to cells before; None for a cut

    def trust_about(self, cells: Array, side: int) -> Array:
        """The last map's trust, in a square about each cell. None is known of what is new."""
        if self.last is None or self.motion is None:
            return np.zeros((len(cells), side, side), np.float32)
        before = np.rint(cells @ self.motion[:, :2].T + self.motion[:, 2]).astype(int)
        inside = before.clip(0, size_of(self.last.water.trust))
        was_in_view = (inside == before).all(axis=1)[:, None, None]
        return np.asarray(cut(self.last.water.trust, inside, side) * was_in_view)


class Tracker:
    def __init__(self) -> None:
        self._last: _Memory | None = None

    def reset(self) -> None:
        self._last = None

    def follow(self, overview: Array, frame_size: tuple[int, int], time: float) -> Step:
        last, grey = self._last, GreyFrame(overview)
        if not (last and last.frame_size == frame_size and 0 < time - last.time <= LONGEST_GAP):
            return Step(time, frame_size, grey)
        motion = motion_between(last.grey, grey, last.water.logits)
        return Step(time, frame_size, grey, last.number + 1, last, motion)

    def update(self, seen: WaterMap, step: Step) -> TrackedMap:
        last, motion, time = step.last, step.motion, step.time
        remember = partial(_Memory, time, step.frame_size, step.grey, step.number)
        steady, surprises = seen, np.zeros_like(seen.logits, np.uint8)
        age = np.full_like(surprises, OLDEST)
        if last is None:
            self._last = remember(seen, surprises, (seen.logits <= 0) * age)
            return TrackedMap(seen)

        # Above the highest water both maps hold only land, so there is nothing to carry over.
        top = max(0, min(_highest_water(seen), _highest_water(last.water)) - HEADROOM)
        band = now = WaterMap(seen.logits[top:], seen.trust[top:])
        to_last = (np.eye(2, 3) if motion is None else motion) @ [[1, 0, 0], [0, 1, top], [0, 0, 1]]
        if motion is not None:
            band, surprises[top:] = _steadied(last, now, to_last, time - last.time)
            steady = WaterMap(
                np.vstack([seen.logits[:top], band.logits]),
                np.vstack([seen.trust[:top], band.trust]),
            )
        age[top:] = _land_age(last, now, band, to_last, time - last.time)
        self._last = remember(steady, surprises, age)
        unbelieved = (surprises[top:] > 0) & (now.logits <= 0) & (band.logits > 0)
        cells = cv2.findNonZero(unbelieved.view(np.uint8))
        new_land = np.empty((0, 2)) if cells is None else np.add(cells.reshape(-1, 2), (0, top))
        thinned = new_land[:: 1 + len(new_land) // MOST_NEW_CELLS]
        return TrackedMap(steady, thinned, _grown(age, WOBBLE) > LASTING / TICK)


def _highest_water(water: WaterMap) -> int:
    """Its row, or 0 with no water."""
    return int(np.argmax(water.logits > 0) // water.logits.shape[1])


def _steadied(last: _Memory, seen: WaterMap, motion: Array, gap: float) -> tuple[WaterMap, Array]:
    """The new map blended with the last, and the cells in which the two disagree outright.

    `seen` is the lowest rows of the new map, and `motion` starts from those.
    """
    before = _carried(last.water.logits, motion, seen.logits)
    was_water, is_water = ((each > 0).view(np.uint8) for each in (before, seen.logits))
    # Neither value is within a wobble: no water where there is some now, or no land likewise.
    new_water = is_water > _grown(was_water, WOBBLE)
    surprises = (new_water | (1 - is_water > _grown(1 - was_water, WOBBLE))).view(np.uint8)
    memory = np.full_like(before, MEMORY)
    if surprises.any():
        reach = max(LEAST_REACH, round(SPEED * gap))
        confirmed = surprises & _grown(last.surprises[-len(surprises) :], reach)
        memory[_grown(surprises, WOBBLE + 2) > 0] = 1
        memory[_grown(confirmed, WOBBLE + 2) > 0] = 0
    trusted = _carried(last.water.trust, motion, seen.trust)
    logits = seen.logits + memory * (before - seen.logits)
    return WaterMap(logits, seen.trust + memory * (trusted - seen.trust)), surprises


def _land_age(last: _Memory, seen: WaterMap, steady: WaterMap, motion: Array, gap: float) -> Array:
    """For how long land has been seen at each cell, or beside it, without a break."""
    before = _carried(last.land_age, motion, last.land_age[-len(seen.logits) :])
    before = _grown(before, WOBBLE + round(DRIFT * gap))
    # Land that has lasted outlives one frame that misses it, as it does in the map.
    land = (seen.logits <= 0) | ((steady.logits <= 0) & (before > LASTING / TICK))
    older = cv2.add(before, (before > 0) * np.uint8(max(1, round(gap / TICK))))
    return np.asarray(cv2.max(older, land.view(np.uint8)) * land)


def _carried(values: Array, motion: Array, onto: Array) -> Array:
    """`values` moved as the view moved. What has just come into view is taken from `onto`."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(values, motion, size_of(onto), onto.copy(), flags, cv2.BORDER_TRANSPARENT)


def _grown(cells: Array, reach: int) -> Array:
    return cv2.dilate(cells, np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))
