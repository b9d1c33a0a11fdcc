"""16-bit pixels to 8. Cameras put 10, 12 or 14 bits at the low end of 16, and do not say so."""

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array

DEPTHS = (10, 12, 14, 16)
THUMBNAIL = (8, 6)
LEAST_CONTRAST = 0.02  # the thumbnail's standard deviation, as a fraction of white


def to_8_bits(pixels: Array) -> Array:
    """White is the least of the usual depths that holds the brightest pixel."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype != np.uint16:
        raise InputError(f"its pixels are {pixels.dtype}, not 8 or 16 bits")
    brightest = int(pixels.max())
    white = next(2**depth - 1 for depth in DEPTHS if brightest < 2**depth)
    # The noise behind a lens cap must stay black, or it would pass for ripples.
    thumbnail = cv2.resize(pixels[::4, ::4], THUMBNAIL, interpolation=cv2.INTER_AREA)
    if thumbnail.std(axis=(0, 1)).max() < LEAST_CONTRAST * white:
        white = 2**16 - 1
    return cv2.convertScaleAbs(pixels, alpha=255 / white)
