"""Joins the detector's map of water with the teacher's, which is wiser but coarser."""

from collections.abc import Callable

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale, size_of, small_regions

WaterFinder = Callable[[Array], Array]  # of a picture: True where it shows water

TEACHERS_GRAIN = 20.0  # reference pixels: within this, the detector's line is the better one
SMALL_OBJECT = 0.004  # of the frame. The teacher often misses a thing under this size.


def water_of(logits: Array, image: Array) -> Array:
    return cv2.resize(logits, size_of(image)) > 0


def disagreement(own: Array, taught: Array) -> Array:
    """Where the teacher overrules the detector: broad differences, but never a small object."""
    differs = ((own ^ taught) & ~small_regions(~own, SMALL_OBJECT)).view(np.uint8)
    side = max(3, round(TEACHERS_GRAIN * frame_scale(own)) | 1)
    grain = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    # Widened again, so that a broad difference takes its tapering ends with it.
    broad = cv2.dilate(cv2.erode(differs, grain), grain, iterations=3)
    return np.logical_and(differs, broad)


def merged(own: Array, taught: Array) -> Array:
    return np.asarray(own ^ disagreement(own, taught))
