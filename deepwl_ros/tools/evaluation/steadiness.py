"""How much a line moves between frames, beyond what the camera's own motion explains.

The motion is measured apart from the tracker's, on corners of the land at a finer scale, so that
the tracker is not marked against its own guess.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale, rescale_points, shrink, size_of
from deepwl_ros.core.result import Waterline

SCALE = 0.4
LAND_BAND = 120  # reference pixels above the line
FARTHEST = 40.0  # reference pixels: a point with no line this near has appeared from nowhere
FEWEST_CORNERS = 8


@dataclass(frozen=True)
class Unsteadiness:
    jitter: float = math.nan  # mean distance to the last line, in reference pixels, capped
    flicker: float = math.nan  # the share of points at the cap


class SteadinessMeter:
    def __init__(self) -> None:
        self._last: tuple[Array, list[Array]] | None = None

    def forget(self) -> None:
        self._last = None

    def measure(self, image: Array, waterline: Waterline) -> Unsteadiness:
        grey = cv2.cvtColor(shrink(image, SCALE), cv2.COLOR_BGR2GRAY)
        lines = [
            rescale_points(line.points, (waterline.width, waterline.height), size_of(grey))
            for line in waterline.polylines
        ]
        last, self._last = self._last, (grey, lines)
        if last is None or last[0].shape != grey.shape or not (lines and last[1]):
            return Unsteadiness()
        motion = _camera_motion(*last, grey)
        if motion is None:
            return Unsteadiness()
        moved = [cv2.transform(line[None], motion)[0] for line in last[1]]
        gaps = np.concatenate([_gaps(lines, moved), _gaps(moved, lines)]) / frame_scale(grey)
        return Unsteadiness(float(gaps.clip(0, FARTHEST).mean()), float(np.mean(gaps > FARTHEST)))


def _camera_motion(before: Array, lines: list[Array], after: Array) -> Array | None:
    land, band = np.zeros_like(before), LAND_BAND * frame_scale(before)
    above = [np.rint(line - (0, band / 2)).astype(np.int32) for line in lines]
    cv2.polylines(land, above, False, (255,), round(band))
    starts = cv2.goodFeaturesToTrack(before, 150, 0.01, 6, mask=land)
    if starts is None or len(starts) < FEWEST_CORNERS:
        return None
    ends, found, _ = cv2.calcOpticalFlowPyrLK(before, after, starts, starts.copy())
    kept = found.ravel() > 0
    if kept.sum() < FEWEST_CORNERS:
        return None
    motion, agreeing = cv2.estimateAffinePartial2D(
        starts[kept], ends[kept], ransacReprojThreshold=1
    )
    return motion if motion is not None and agreeing.sum() >= FEWEST_CORNERS else None


def _gaps(lines: list[Array], others: list[Array]) -> Array:
    """For every fourth point of `lines`, its exact distance to `others`."""
    points = np.concatenate(lines)[::4]
    there_and_back = [np.concatenate([line, line[::-1]]) for line in others]
    return np.array(
        [
            min(abs(cv2.pointPolygonTest(line, point, True)) for line in there_and_back)
            for point in points.tolist()
        ]
    )
