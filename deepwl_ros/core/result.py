"""What a detector says of one frame."""

import time
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from deepwl_ros.core.imaging import Array

TOLERANCE = 10.0  # the paper's lambda: a point within these reference pixels of the line is right


class Status(str, Enum):
    UNUSABLE = "unusable"
    LINE_FOUND = "line_found"
    OPEN_WATER = "open_water"
    NO_WATER = "no_water"


@dataclass(frozen=True, eq=False)
class Polyline:
    points: Array  # (N, 2) of x, y, in order; pixel centres are at whole numbers
    confidences: Array  # (N,), from 0 to 1


@dataclass(frozen=True, eq=False)
class Waterline:
    status: Status
    width: int
    height: int
    polylines: tuple[Polyline, ...] = ()
    # Recognizing fields as (N, 4) of left, top, right, bottom: all that the guided search
    # looked at, or those that the exhaustive search marked.
    peepholes: Array = field(default_factory=lambda: np.empty((0, 4), np.float32))
    timings: dict[str, float] = field(default_factory=dict)  # seconds for each stage
    # (N, 2) of x, y: edges of land that WLdetectNet did not confirm. They still give a range.
    doubts: Array = field(default_factory=lambda: np.empty((0, 2), np.float32))
    # Coarse maps of the whole frame, where there is a view.
    water: Array | None = None  # logits, positive for water
    watched: Array | None = None  # neither ignored, burnt out nor covered
    covered: Array | None = None  # one flat colour, as behind tape or mud
    # (N, 2) of x, y: land too new to be told from a glint. Nothing behind it is clear.
    new_land: Array = field(default_factory=lambda: np.empty((0, 2), np.float32))
    lasting: Array | None = None  # a map of where land is older than that; None if not tracked

    @property
    def confidence(self) -> float:
        """The mean over all points, or 0 with no line."""
        points = [line.confidences for line in self.polylines]
        return float(np.concatenate(points).mean()) if points else 0.0

    @property
    def processing_time(self) -> float:
        return sum(self.timings.values())


# For a frame that never came, or could not be decoded.
NOTHING_SEEN = Waterline(Status.UNUSABLE, 0, 0)


class Stopwatch:
    """Charges the time since the last lap to a stage."""

    def __init__(self) -> None:
        self.timings: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.timings[stage] = self.timings.get(stage, 0.0) + now - self._last
        self._last = now
