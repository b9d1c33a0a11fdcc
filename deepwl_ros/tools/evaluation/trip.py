"""A recording along its clock: when the boat saw, how much, how near, and what went wrong."""

import math
from array import array
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deepwl_ros.checks.rate import DROPOUT, SLOWEST
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.readers.frame import STILLS_PER_SECOND, Frame
from deepwl_ros.io.writers.summary import cause_of
from deepwl_ros.tools.evaluation.sight import Nearest, Sight, Trouble

NO_FRAMES = Trouble("no frames came; check the camera's cable and driver", is_sensors=True)
NO_RESULTS = Trouble("frames came, but no results; check that the node ran", is_sensors=False)

# A step is a result, which holds until the next, or a silence.
STEP = np.dtype(
    [
        ("start", "f8"),
        ("length", "f8"),
        ("blind", "?"),
        ("trouble", "i4"),  # its number, or -1
        ("line_width", "f4"),
        ("is_open_water", "?"),
        ("nearest", "f4"),  # NaN with no scan
    ]
)


class Spell(NamedTuple):
    """All the time that one trouble took, in seconds."""

    trouble: Trouble
    first: float  # from the recording's start
    length: float
    blind: float


class Approach(NamedTuple):
    time: float
    nearest: Nearest


@dataclass(frozen=True, eq=False)
class Trip:
    steps: Array  # of STEP, in order, with no gap between them
    troubles: list[Trouble]
    closest: Approach | None
    has_metres: bool

    @property
    def start(self) -> float:
        return float(self.steps["start"][0])

    @property
    def length(self) -> float:
        return float(self.steps["length"].sum())

    def mean(self, values: Array) -> float:
        """Over time, of a value for each step."""
        return float(np.average(values, weights=self.steps["length"])) if len(values) else math.nan

    def has_sensor_fault(self) -> Array:
        numbers = [number for number, each in enumerate(self.troubles) if each.is_sensors]
        return np.isin(self.steps["trouble"], numbers)

    def spells(self) -> list[Spell]:
        """Those that blinded the boat for longest come first."""
        spells = []
        for number, trouble in enumerate(self.troubles):
            if len(own := self.steps[self.steps["trouble"] == number]):
                lengths = (float(part["length"].sum()) for part in (own, own[own["blind"]]))
                spells.append(Spell(trouble, float(own["start"][0]) - self.start, *lengths))
        return sorted(spells, key=lambda each: (-each.blind, -each.length))

    def figures(self) -> dict[str, float]:
        nearest = self.closest.nearest if self.closest else None
        return {
            "blind": self.mean(self.steps["blind"]),
            "sensor_fault": self.mean(self.has_sensor_fault()),
            "line_width": self.mean(self.steps["line_width"]),
            "closest": min(nearest.metres, nearest.range_max) if nearest else math.nan,
        }


class TripLog:
    """Keeps a few numbers for each frame."""

    def __init__(self, span: tuple[float, ...] = ()) -> None:
        """`span` has times at which other sensors ran, so that a dead camera shows."""
        self._span = span
        self._results = bytearray()
        self._unanswered = array("d")
        self._troubles = {"no frames": NO_FRAMES, "no results": NO_RESULTS}
        self._closest: Approach | None = None
        self._has_metres = self._is_stills = False

    def add(self, frame: Frame, sight: Sight) -> None:
        self._has_metres, self._is_stills = sight.has_metres, frame.is_still
        number, nearest = -1, sight.nearest
        if sight.trouble:
            cause = cause_of(sight.trouble.message)
            self._troubles.setdefault(cause, sight.trouble)
            number = list(self._troubles).index(cause)
        if nearest and not (self._closest and self._closest.nearest.metres <= nearest.metres):
            self._closest = Approach(frame.time, nearest)
        metres = nearest.metres if nearest else math.nan
        step = (frame.time, 0, sight.blind, number, sight.line_width, sight.is_open_water, metres)
        self._results += np.array(step, STEP).tobytes()

    def add_unanswered(self, frame: Frame) -> None:
        self._unanswered.append(frame.time)

    def trip(self) -> Trip:
        steps = np.frombuffer(self._results, STEP).copy()
        if self._is_stills or not (steps["start"] > steps["start"][:1]).any():
            steps["length"] = 1 / STILLS_PER_SECOND  # with no clock, each frame weighs the same
            steps["start"] = steps["start"][:1] + np.arange(len(steps)) / STILLS_PER_SECOND
        if len(steps) and not self._is_stills:
            steps = self._with_silences(steps)
        return Trip(steps, list(self._troubles.values()), self._closest, self._has_metres)

    def _with_silences(self, results: Array) -> Array:
        starts = results["start"] = np.maximum.accumulate(results["start"])
        gaps, unanswered = np.diff(starts), np.sort(self._unanswered)
        usual = float(np.median(gaps[gaps > 0])) if gaps.any() else 1 / STILLS_PER_SECOND
        times = np.concatenate([self._span, unanswered, starts])
        before = np.concatenate([[times.min()], starts])
        after = np.concatenate([starts, [times.max()]])
        is_silent = after - before > max(1 / SLOWEST, DROPOUT * usual)
        before[1:] += usual

        silences = np.zeros(is_silent.sum(), STEP)
        silences["start"], silences["blind"], silences["nearest"] = before[is_silent], True, np.nan
        first, last = (np.searchsorted(unanswered, edge[is_silent]) for edge in (before, after))
        silences["trouble"] = last > first  # the first two troubles
        steps = np.insert(results, np.flatnonzero(is_silent), silences)
        steps["length"] = np.diff(steps["start"], append=(after if is_silent[-1] else before)[-1])
        return steps
