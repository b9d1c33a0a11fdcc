"""What one frame told the boat, in a skipper's terms."""

import math
from dataclasses import dataclass

import numpy as np

from deepwl_ros.checks.near_land import FILLS_VIEW
from deepwl_ros.checks.rate import DROPPED_OUT
from deepwl_ros.checks.view import UNPROVEN, picture_fault
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.geometry.ranges import BEARINGS, Ranges
from deepwl_ros.geometry.upright import turned_waterline
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.pipeline import Result
from deepwl_ros.tools.evaluation.predictions import Prediction


@dataclass(frozen=True)
class Trouble:
    message: str  # the cause, and after a semicolon the cure
    is_sensors: bool  # rather than the view's

    @property
    def cause(self) -> str:
        return self.message.partition(";")[0]


@dataclass(frozen=True)
class Nearest:
    metres: float  # infinite if all that is known is clear
    range_max: float
    bearing: float = 0.0  # degrees, to the left
    may_be_nearer: bool = False


@dataclass(frozen=True)
class Sight:
    blind: bool
    trouble: Trouble | None
    line_width: float = 0.0  # the fraction of the view's width that has a line
    is_open_water: bool = False
    has_metres: bool = False
    nearest: Nearest | None = None  # None where the boat got no scan

    @property
    def known_width(self) -> float:
        """Open water needs no line."""
        return 1.0 if self.is_open_water else self.line_width


def sight_of(frame: Frame, prediction: Prediction) -> Sight:
    upright = turned_waterline(prediction.waterline, prediction.turns)
    result, of_view = prediction.result or Result(upright), picture_fault(upright)
    blind, message = result.blind, result.fault
    if not result.ranges:  # with no metres, only the picture can tell
        blind, message = bool(prediction.fault or of_view), prediction.fault or of_view or message
    if frame.fault:
        message = f"bad frame: {frame.fault}"
    if not (message or result.warning.startswith(DROPPED_OUT)):  # a trip counts its own silences
        message = result.warning
    return Sight(
        blind,
        Trouble(message, message not in (of_view, UNPROVEN, FILLS_VIEW)) if message else None,
        _line_width(upright),
        upright.status is Status.OPEN_WATER,
        bool(result.ranges),
        _nearest(result.ranges) if result.ranges and not blind else None,
    )


def _line_width(waterline: Waterline) -> float:
    has_line = np.zeros(max(1, waterline.width), bool)
    for line in waterline.polylines:
        columns = np.rint(line.points[:, 0]).clip(0)
        has_line[int(columns.min()) : int(columns.max()) + 1] = True
    if (covered := waterline.covered) is not None:  # a line across tape or mud is invented
        is_covered = covered[len(covered) // 2 :].max(axis=0)
        has_line &= ~is_covered[np.arange(len(has_line)) * len(is_covered) // len(has_line)]
    return float(has_line.mean())


def _nearest(ranges: Ranges) -> Nearest | None:
    if np.isnan(ranges.scan).all():
        return None
    at = int(np.argmin(np.where(np.isnan(ranges.scan), np.inf, ranges.scan)))
    if not math.isfinite(metres := float(ranges.scan[at])):
        return Nearest(math.inf, ranges.range_max)
    return Nearest(metres, ranges.range_max, math.degrees(BEARINGS[at]), bool(ranges.at_foot[at]))
