"""The paper's baseline: Canny's edge pixels, taken as the waterline."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale
from deepwl_ros.tools.evaluation.metrics import Scores, Truth

BLURS = (1.5, 3.0, 6.0, 12.0)
CONTRASTS = (20, 35, 55, 80, 110, 150)
PREPROCESSING = ("stretch", "median")
GRADIENT_GAIN = 16  # keeps the faint gradients of a wide blur within int16's precision


@dataclass(frozen=True)
class Canny:
    blur: float  # sigma, in reference pixels
    contrast: float  # the step, in grey levels, that starts an edge
    # stretch: to the full range, against fog. median: stretch, then remove ripples and leaves.
    preprocessing: str = "plain"

    def edges(self, image: Array) -> Array:
        grey, scale = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), frame_scale(image)
        if self.preprocessing != "plain":
            low, high = np.percentile(grey[::4, ::4], [1, 99])
            grey = cv2.LUT(
                grey, np.interp(np.arange(256), [low, high + 1], [0, 255]).astype(np.uint8)
            )
        if self.preprocessing == "median":
            grey = cv2.medianBlur(grey, 2 * max(1, round(8 * scale)) + 1)
        sigma = max(0.8, self.blur * scale)
        smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma)
        # A step of height 1 has a slope of 1 / (sigma sqrt(2 pi)); Sobel multiplies it by 8.
        gain = GRADIENT_GAIN * sigma * np.sqrt(2 * np.pi) / 8
        dx, dy = (
            cv2.Sobel(smooth, cv2.CV_32F, *order, scale=gain).astype(np.int16)
            for order in ((1, 0), (0, 1))
        )
        high = GRADIENT_GAIN * self.contrast
        return np.asarray(cv2.Canny(dx, dy, 0.4 * high, high, L2gradient=True) > 0)

    def __call__(self, image: Array, truth: Truth) -> Scores:
        return truth.score_pixels(self.edges(image))

    def __str__(self) -> str:
        return f"sigma {self.blur:g}, contrast {self.contrast:g}, {self.preprocessing}"


def candidates(preprocessed: bool) -> Iterator[Canny]:
    for choice in product(BLURS, CONTRASTS, PREPROCESSING if preprocessed else ["plain"]):
        yield Canny(*choice)
