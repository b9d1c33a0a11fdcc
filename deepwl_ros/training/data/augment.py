"""Random views of a labelled frame: other framings, other cameras, other light."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.tools.scenes.conditions import POOR_SIGHT, add_shadow

LEVELS = np.linspace(0, 1, 256)
ONE_SIDED_SHARE = 0.08  # views of only land or only water, or the scout would never see one
CLOSE_UP_SHARE = 0.18  # views of a small stretch of the line, at any height in the view


@dataclass(frozen=True)
class Crop:
    """A window of (width, height) pixels about `centre`, rolled by radians."""

    centre: Array
    window: Array
    roll: float
    mirror: bool

    @property
    def _axes(self) -> Array:
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        turn = np.array([[cos, -sin], [sin, cos]])
        return np.asarray(turn * self.window * (-1 if self.mirror else 1, 1))

    def view(self, image: Array, size: tuple[int, int]) -> Array:
        linear = self._axes / size
        matrix = np.column_stack([linear, self.centre - linear @ (np.array(size) - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT_101)


def random_crop(mask: Array, rng: np.random.Generator) -> Crop:
    """A zoomed, rolled and maybe mirrored window of the frame."""
    corner, extent = np.zeros(2), np.array(size_of(mask), float)
    kind = rng.random()
    if kind < ONE_SIDED_SHARE:
        corner, extent = _one_side(mask, rng) or (corner, extent)
    elif kind < ONE_SIDED_SHARE + CLOSE_UP_SHARE:
        corner, extent = _close_up(mask, rng) or (corner, extent)
    zoom = min(1.0, rng.uniform(0.5, 1.12))
    window = extent * np.minimum(1.0, zoom * np.exp(rng.uniform(-0.15, 0.15, 2)))
    centre = corner + (extent - 1) / 2 + (extent - window) * rng.uniform(-0.5, 0.5, 2)
    roll = math.radians(rng.normal(0, 4) if rng.random() < 0.85 else rng.uniform(-25, 25))
    return Crop(centre, window, roll, bool(rng.choice([True, False])))


def _one_side(mask: Array, rng: np.random.Generator) -> tuple[Array, Array] | None:
    """Corner and size of the rows above all water, or below all land, if there are enough."""
    height, width = mask.shape
    if rng.random() < 0.35:
        top, count = 0, int(np.argmax(mask.max(axis=1) > 0))
    else:
        count = int(np.argmax(mask.min(axis=1)[::-1] < 255))
        top = height - count
    if count < height / 5:
        return None
    span = min(width, round(1.3 * width * count / height))
    return np.array([rng.integers(width - span + 1), top]), np.array([span, count], float)


def _close_up(mask: Array, rng: np.random.Generator) -> tuple[Array, Array] | None:
    """Corner and size of a window about some point of the line, if there is one."""
    points = np.argwhere(np.diff(mask[:, ::8] > 127, axis=0))
    if not len(points):
        return None
    whole = np.array(size_of(mask))
    extent = whole * rng.uniform(0.4, 0.7)
    corner = rng.choice(points)[::-1] * (8, 1) - extent * rng.uniform(0, 1, 2)
    return corner.clip(0, whole - extent), extent


def random_light(image: Array, rng: np.random.Generator) -> Array:
    """Change colours, contrast and gamma; now and then add haze or blur, or expose badly."""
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
    elif weather < 0.19:
        levels *= rng.uniform(1.3, 2.2)
    image = cv2.LUT(image, np.clip(levels * 255 + 0.5, 0, 255).astype(np.uint8))
    if rng.random() < 0.15:
        image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.4, 1.2))
    return image


def add_sensor_faults(image: Array, rng: np.random.Generator) -> Array:
    """Noise, and the blocks of a JPEG."""
    noise = rng.standard_normal(image.shape[:2], np.float32) * np.float32(rng.uniform(0, 5))
    noisy = cv2.add(image, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
    _, data = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 100))])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def random_weather(image: Array, mask: Array, share: float, rng: np.random.Generator) -> Array:
    """In `share` of views, draw shade or something that makes the line hard to see."""
    if rng.random() >= share:
        return image
    conditions = [add_shadow, *POOR_SIGHT.values()]
    return conditions[rng.integers(len(conditions))](image, mask > 127, rng)
