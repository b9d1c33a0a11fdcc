"""Smooth random fields, for drawn scenes and added disturbances."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array


def grain(rng: np.random.Generator, size: tuple[int, int], cells: tuple[int, int]) -> Array:
    """Noise of about unit variance at `size`, with `cells` bumps across and down."""
    coarse = rng.standard_normal(cells[::-1], np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
