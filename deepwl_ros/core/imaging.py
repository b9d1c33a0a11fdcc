"""Frame scale and resizing, shared by detection, training and evaluation."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.settings import LONGEST_SIDE, MOST_PIXELS, SMALLEST_FRAME

Array = NDArray[Any]

# Lengths are given for the paper's 1440x1080 frame, and scale with the diagonal.
REFERENCE_DIAGONAL = 1800.0


def frame_scale(image: Array) -> float:
    """Pixels of `image` in one reference pixel."""
    return math.hypot(*image.shape[:2]) / REFERENCE_DIAGONAL


def size_of(image: Array) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def check_size(width: int, height: int) -> None:
    long, short = max(width, height), min(width, height)
    too_small = long < SMALLEST_FRAME[0] or short < SMALLEST_FRAME[1]
    if too_small or long > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise InputError(f"the frame is {width}x{height}; use frames from 160x120 to 8192x4320")


def check_frame(image: object) -> None:
    if not isinstance(image, np.ndarray):
        raise InputError(f"the frame is {type(image).__name__}; pass a uint8 NumPy array")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"the frame is {image.dtype} of shape {image.shape}; pass uint8 BGR, BGRA or grey"
        )
    check_size(*size_of(image))


def resize(image: Array, size: tuple[int, int]) -> Array:
    """Resize with little aliasing. INTER_AREA is fast only when it halves, so it only halves."""
    if size_of(image) == size:
        return image
    if image.shape[1] < 2.6 * size[0] and image.shape[0] < 2.6 * size[1]:
        return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    double = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(double, size, interpolation=cv2.INTER_AREA)


def shrink(image: Array, scale: float) -> Array:
    """`image` at no more than `scale` pixels in a reference pixel."""
    factor = min(1.0, scale / frame_scale(image))
    return resize(image, (round(image.shape[1] * factor), round(image.shape[0] * factor)))


def rescale_points(points: Array, source: tuple[int, int], target: tuple[int, int]) -> Array:
    """Carry x, y between two sizes of one picture, with pixel centres at whole numbers."""
    return np.asarray((points + 0.5) * np.divide(target, source) - 0.5, np.float32)


def shore(water: Array) -> Array:
    """The pixels of water that share a side with not-water: a mask's own waterline."""
    beside = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return np.asarray(water & (cv2.dilate((~water).view(np.uint8), beside) > 0))


def small_regions(pixels: Array, fraction: float) -> Array:
    """The True pixels whose connected region covers less than `fraction` of the picture."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(pixels.astype(np.uint8))
    is_small = stats[:, cv2.CC_STAT_AREA] < fraction * pixels.size
    is_small[0] = False  # the background
    return np.asarray(is_small[np.asarray(labels, np.int32)])


def distance_to(pixels: Array) -> Array:
    """Each pixel's exact distance to the nearest True one, or infinity if there is none."""
    if not pixels.any():
        return np.full(pixels.shape, np.inf, np.float32)
    return cv2.distanceTransform((~pixels).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
