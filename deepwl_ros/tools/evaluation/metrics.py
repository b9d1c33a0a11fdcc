"""The paper's Equations 3 to 8. Distances are in reference pixels; counts in the frame's own."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, distance_to, frame_scale, shore, small_regions
from deepwl_ros.core.result import TOLERANCE, Polyline
from deepwl_ros.detection.tracing import sample

# Masks are unreliable along the frame's edge and about specks, so neither is judged.
BORDER = 18.0
SPECK_SHARE = 0.0005
SPECK_REACH = 10.0


@dataclass(frozen=True)
class Scores:
    precision: float  # Equation 3
    recall: float  # the share of true pixels near a detected one
    printed_recall: float  # Equation 4 as printed, which a thick line takes past 1
    false_positives: float  # Equation 5
    irrelevance: float  # Equation 6; NaN where the false positives have no spread
    f1: float  # Equation 8, from the usual recall


LABELS = ("precision", "recall (usual)", "recall (Eq. 4)", "FP", "irrelevance", "F1")
NOT_DETECTED = Scores(0.0, 0.0, 0.0, 0.0, math.nan, 0.0)


class Truth:
    """A mask's waterline, ready to judge any number of estimates."""

    def __init__(self, water: Array) -> None:
        self._scale = frame_scale(water)
        specks = small_regions(water, SPECK_SHARE) | small_regions(~water, SPECK_SHARE)
        self.with_specks = water
        self.water: Array = water ^ specks
        line = shore(self.water)
        self._distance = distance_to(line) / self._scale
        margin = round(BORDER * self._scale)
        inner = np.zeros_like(water)
        inner[margin : len(water) - margin, margin : water.shape[1] - margin] = True
        by_speck = distance_to(specks) / self._scale <= SPECK_REACH
        self._judged = inner & (~by_speck | (self._distance <= SPECK_REACH))
        self._line = line & inner

    def score(self, polylines: Iterable[Array], tolerance: float = TOLERANCE) -> Scores:
        return self.score_pixels(drawn(polylines, self.water), tolerance)

    def judge_points(self, polylines: Sequence[Polyline]) -> tuple[Array, Array]:
        """The confidence and the error of each point that lies where the mask can be trusted."""
        points = np.concatenate([np.empty((0, 2)), *(line.points for line in polylines)])
        confidences = np.concatenate([np.empty(0), *(line.confidences for line in polylines)])
        judged = sample(self._judged, points)
        return confidences[judged], sample(self._distance, points[judged])

    def score_pixels(self, estimate: Array, tolerance: float = TOLERANCE) -> Scores:
        errors = self._distance[estimate & self._judged]
        gaps = distance_to(estimate)[self._line] / self._scale
        strays = errors[errors > tolerance]
        hits = errors.size - strays.size
        # With nothing to count, a score is perfect only if the other side is empty too.
        nothing = float(errors.size + gaps.size == 0)
        precision = hits / errors.size if errors.size else nothing
        recall = float(np.mean(gaps <= tolerance)) if gaps.size else nothing
        printed = hits / gaps.size if gaps.size else nothing
        return Scores(
            precision, recall, printed, float(strays.size), skewness(strays), f1(precision, recall)
        )


def drawn(polylines: Iterable[Array], like: Array) -> Array:
    """The pixels that lines one pixel wide cover, in a picture of the size of `like`."""
    canvas = np.zeros(like.shape[:2], np.uint8)
    for points in polylines:
        corners = np.rint(points).astype(np.int32)
        cv2.polylines(canvas, [np.vstack([corners, corners[-1:]])], False, (1,))
    return canvas.view(bool)


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def skewness(values: Array) -> float:
    """Equation 6's SK: the third central moment over the cube of the standard deviation."""
    if not values.size or values.min() == values.max():
        return math.nan
    centred = values.astype(float) - values.mean(dtype=float)
    return float(np.mean(centred**3) / centred.std() ** 3)


def stability(values: Sequence[float] | Array) -> tuple[float, float]:
    """Equation 7, which lies within 1 of zero, and the standard deviation that it divides by."""
    known = np.array([value for value in values if not math.isnan(value)])
    if not known.size:
        return math.nan, math.nan
    if known.min() == known.max():
        return 0.0, 0.0
    return float((known.mean() - np.median(known)) / known.std()), float(known.std())


def columns(scores: Iterable[Scores]) -> Array:
    """One row for each of `LABELS`, one column for each frame."""
    return np.array([astuple(each) for each in scores]).T


def mean_scores(scores: Iterable[Scores]) -> Scores:
    known = (values[~np.isnan(values)] for values in columns(scores))
    return Scores(*(float(values.mean()) if values.size else math.nan for values in known))
