"""Random views of a labelled frame: other framings, other cameras, other light."""

import math

import cv2
import numpy as np

from deepwl_ros.detection.imaging import Array, size_of

LEVELS = np.linspace(0, 1, 256)
ONE_SIDED_SHARE = 0.06  # views of only land or only water, or the scout would never see one


def random_view(
    image: Array, mask: Array, size: tuple[int, int], rng: np.random.Generator
) -> tuple[Array, Array]:
    """A zoomed, rolled and maybe mirrored window of the frame, at `size`."""
    if rng.random() < ONE_SIDED_SHARE:
        image, mask = _one_side(image, mask, rng)
    extent = np.array(size_of(image), float)
    zoom = min(1.0, rng.uniform(0.5, 1.12))
    window = extent * np.minimum(1.0, zoom * np.exp(rng.uniform(-0.15, 0.15, 2)))
    centre = (extent - 1) / 2 + (extent - window) * rng.uniform(-0.5, 0.5, 2)
    roll = math.radians(rng.normal(0, 4) if rng.random() < 0.85 else rng.uniform(-25, 25))
    place = (centre, window, roll, rng.choice([True, False]))
    return warp(image, size, *place), warp(mask, size, *place)


def warp(
    image: Array, size: tuple[int, int], centre: Array, window: Array, roll: float, mirror: bool
) -> Array:
    """The `window` (width, height) about `centre`, rolled by radians, at `size`."""
    turn = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    linear = turn * (window / size * (-1 if mirror else 1, 1))
    matrix = np.column_stack([linear, centre - linear @ (np.array(size) - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT_101)


def _one_side(image: Array, mask: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows above all water, or those below all land, where there are enough of them."""
    height, width = mask.shape
    if rng.random() < 0.6:
        rows = slice(0, int(np.argmax(mask.max(axis=1) > 0)))
    else:
        rows = slice(height - int(np.argmax(mask.min(axis=1)[::-1] < 255)), height)
    count = rows.stop - rows.start
    if count < height / 5:
        return image, mask
    span = min(width, round(1.3 * width * count / height))
    left = rng.integers(width - span + 1)
    return image[rows, left : left + span], mask[rows, left : left + span]


def random_light(image: Array, rng: np.random.Generator) -> Array:
    """Change saturation, colour balance, contrast and gamma; now and then add haze or blur."""
    saturation = 0.0 if rng.random() < 0.06 else rng.uniform(0.5, 1.5)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.114, 0.587, 0.299])
    if saturation:
        cast = rng.normal(0, 0.08, (3, 3))
        mixing = (mixing + cast - cast.mean(axis=1, keepdims=True)) * rng.uniform(
            0.87, 1.13, (3, 1)
        )
    image = cv2.transform(image, mixing)

    levels = LEVELS ** math.exp(rng.uniform(-0.5, 0.45))
    levels = ((levels - 0.45) * rng.uniform(0.7, 1.25) + 0.45) * rng.uniform(0.75, 1.2)
    weather = rng.random()
    if weather < 0.1:
        levels += (rng.uniform(0.6, 0.9) - levels) * rng.uniform(0.2, 0.7)
    elif weather < 0.15:
        levels *= rng.uniform(0.25, 0.6)
    image = cv2.LUT(image, np.clip(levels * 255 + 0.5, 0, 255).astype(np.uint8))
    if rng.random() < 0.15:
        image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.4, 1.2))
    return image
