"""Whether a frame shows anything, and what it means when it shows no line."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, resize, size_of
from deepwl_ros.core.result import Status
from deepwl_ros.detection.guided import FAINT_CAUTION

THUMBNAIL = (96, 64)  # small enough to average sensor noise away
FAINTEST_DETAIL = 1.0  # grey levels
LEAST_SPAN = 10.0  # grey levels between a view's dark and bright parts
LEAST_SHARPNESS = 0.016  # detail over span
LEAST_COHERENCE = 0.5  # correlation of neighbouring pixels
BURNT_OUT = 253.0
# Rows and columns of the thumbnail that must be flat. Dark water has smaller flat patches.
COVER_CELLS = (11, 35)
COVER_SPAN = 1.5  # grey levels
NO_WATER_FRACTION = 0.01
OPEN_WATER_LOGIT = 0.5  # the scout must be this sure of nearly all of the view


class ImageQuality:
    """A thumbnail of the frame and its fine detail."""

    def __init__(self, image: Array) -> None:
        grey = resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]))
        half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        self._grey = resize(half.astype(np.float32), THUMBNAIL)
        self._detail = np.abs(self._grey - cv2.blur(self._grey, (3, 3)))

    def is_usable(self) -> bool:
        """False for black, white, the smooth blur of a covered lens, and bare noise."""
        # Quantiles, so that a burnt-in clock or a hot pixel is not taken for a scene.
        grey = self._grey
        span = _quantile(grey, 0.97) - _quantile(grey, 0.03)
        detail = _quantile(self._detail, 0.985)
        if span < LEAST_SPAN or detail < max(FAINTEST_DETAIL, LEAST_SHARPNESS * span):
            return False
        return bool(1 - np.diff(grey, axis=1).var() / (2 * grey.var()) > LEAST_COHERENCE)

    def maps(self, unmasked: Array | None) -> tuple[Array, Array]:
        """Where something in the water would show, and where the lens is covered."""
        shown = self._grey < BURNT_OUT
        if unmasked is not None:
            shown &= cv2.resize(unmasked.view(np.uint8), THUMBNAIL) > 0
        # With noise averaged away, even still water and smooth concrete vary more than a cover.
        smooth, block = cv2.blur(self._grey, (3, 3)), np.ones(COVER_CELLS, np.uint8)
        flat = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, block) <= COVER_SPAN
        covered = cv2.dilate(flat.view(np.uint8), np.ones(np.add(COVER_CELLS, 4), np.uint8)) > 0
        return shown & ~covered, shown & covered

    def status_without_line(self, evidence: Array, unmasked: Array | None) -> Status:
        """Open water is claimed only where all of the view is seen, and all of it is water."""
        if unmasked is not None:
            kept = cv2.resize(unmasked.view(np.uint8), size_of(evidence)) > 0
            evidence = evidence[kept]
        # Fog or glare leaves parts of the view blank, and anything may be behind them.
        seen = cv2.resize(self._detail, (4, 4), interpolation=cv2.INTER_AREA) > FAINTEST_DETAIL / 2
        if (evidence > 0).mean() < NO_WATER_FRACTION and seen.mean() >= 0.5:
            return Status.NO_WATER
        # Faint things have had their look. Those that stay in doubt still give a range.
        all_water = evidence.min() > -FAINT_CAUTION and _quantile(evidence, 0.02) > OPEN_WATER_LOGIT
        if all_water and seen.all():
            return Status.OPEN_WATER
        return Status.UNUSABLE


def _quantile(values: Array, fraction: float) -> float:
    rank = int(fraction * values.size)
    return float(np.partition(values.ravel(), rank)[rank])
