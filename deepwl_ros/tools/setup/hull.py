"""The boat's own hull: what stays still, under the waterline, while the view moves."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, resize

MAP_SIZE = (240, 180)
NEW_VIEW = 0.02  # of the frame's width. Only new views count, so a long stop weighs nothing.
LEAST_SWEEP = 0.15  # of the frame's width. Rocking at a mooring moves the view less.
FEWEST_VIEWS = 12
STEADY_EDGE, FAINTEST_EDGE = 0.7, 2.0  # a share of its mean strength; grey levels a cell
SMALLEST_PART = 0.001  # of the frame
FOOT_ROWS = 4
MARGIN = 2  # cells


class HullFinder:
    """Takes upright frames. Its memory does not grow with their number."""

    def __init__(self) -> None:
        shape = MAP_SIZE[::-1]
        self._views, self._pan, self._last_pan, self._sweep = 0, 0.0, -np.inf, (0.0, 0.0)
        self._under_water, self._solid = np.zeros(shape), np.zeros(shape)
        self._slopes, self._strengths = np.zeros((2, *shape, 3)), np.zeros((*shape, 3))

    @property
    def has_turned(self) -> bool:
        return self._sweep[1] - self._sweep[0] >= LEAST_SWEEP and self._views >= FEWEST_VIEWS

    def add(self, image: Array, logits: Array, pan: float) -> None:
        """`pan` is how far the bank has moved sideways since the last frame, in frame widths."""
        self._pan += pan
        self._sweep = min(self._sweep[0], self._pan), max(self._sweep[1], self._pan)
        if abs(self._pan - self._last_pan) < NEW_VIEW:
            return
        self._views, self._last_pan = self._views + 1, self._pan
        water = cv2.resize(logits, MAP_SIZE) > 0
        # A bank has no water above it, and a bow has.
        under_water = np.cumsum(water, axis=0) > 2 * MARGIN
        self._under_water += under_water
        self._solid += under_water & ~water
        small = cv2.GaussianBlur(resize(image, MAP_SIZE), (3, 3), 0)
        slopes = np.array([cv2.Sobel(small, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)])
        self._slopes += slopes
        self._strengths += np.hypot(*slopes)

    def mask(self) -> Array:
        """True on the hull. The scout may take a hull for water, so its steady edges count too."""
        steady = np.hypot(*self._slopes)
        edges = (steady > STEADY_EDGE * self._strengths) & (steady > FAINTEST_EDGE * self._views)
        still = edges.any(axis=2) & (self._under_water > 0.9 * self._views)
        still |= self._solid > 0.5 * self._views
        joined = cv2.dilate(still.view(np.uint8), np.ones((2 * MARGIN + 1,) * 2, np.uint8))
        _, parts = cv2.connectedComponents(joined)
        hull = np.zeros_like(still)
        for part in set(parts[-FOOT_ROWS:].ravel()) - {0}:
            filled = np.logical_or.accumulate(parts == part, axis=0)
            hull |= filled & (filled.mean() > SMALLEST_PART)
        return np.asarray(hull)


def as_polygons(mask: Array) -> str:
    """In the form of `ignore_polygons`."""
    outlines, _ = cv2.findContours(
        np.ascontiguousarray(mask).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    last = np.subtract(mask.shape[::-1], 1)
    polygons = (cv2.approxPolyDP(outline, 1.0, True)[:, 0] / last for outline in outlines)
    return "; ".join(
        " ".join(f"{x:.3g},{y:.3g}" for x, y in polygon.round(3))
        for polygon in polygons
        if len(polygon) >= 3
    )
