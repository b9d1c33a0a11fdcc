"""Table III's four disturbances, added to a real frame. None of them moves the true line."""

from collections.abc import Callable

import cv2
import numpy as np

from deepwl_ros.detection.imaging import Array, distance_to, frame_scale, size_of
from deepwl_ros.sources.grain import grain

Condition = Callable[[Array, Array, np.random.Generator], Array]  # image, water, randomness


def add_rail(image: Array, water: Array, rng: np.random.Generator) -> Array:
    """Two bars and their posts across the foot of the view."""
    picture, (width, height) = image.copy(), size_of(image)
    top = rng.uniform(0.76, 0.82, 2) * height
    bars = [[(0, top[0] + drop), (width, top[1] + drop)] for drop in (0, 0.11 * height)]
    posts = [
        [(share * width, np.interp(share, [0, 1], top)), (share * width, height)]
        for share in (0.2, 0.5, 0.8)
    ]
    for grey, thickness in ((70, 16), (205, 9)):
        lines = list(np.array(bars + posts, np.int32))
        cv2.polylines(
            picture,
            lines,
            False,
            (grey,) * 3,
            max(1, round(thickness * frame_scale(image))),
            cv2.LINE_AA,
        )
    return picture


def add_ripple(image: Array, water: Array, rng: np.random.Generator) -> Array:
    """Bright and dark streaks on the water, which fade out at the bank."""
    strength = np.clip(distance_to(~water) / (80 * frame_scale(image)), 0, 1)
    streaks = np.tanh(2 * grain(rng, size_of(image), (14, 70)))
    return _bytes(image + (45 * strength * streaks)[..., None])


def add_shadow(image: Array, water: Array, rng: np.random.Generator) -> Array:
    """Hard-edged shade over about a third of the view."""
    shade = np.clip(8 * (grain(rng, size_of(image), (6, 6)) - 0.35), 0, 1)
    return _bytes(image * (1 - 0.6 * shade)[..., None])


def add_fog(image: Array, water: Array, rng: np.random.Generator, density: float = 1.2) -> Array:
    """Koschmieder's law. Land is at depth 1, and the water comes nearer away from it."""
    depth = 1 / (1 + distance_to(~water).clip(0, 1e4) / (250 * frame_scale(image)))
    patchiness = np.exp(0.2 * grain(rng, size_of(image), (5, 4)))
    clear = np.exp(-density * depth * patchiness)[..., None]
    return _bytes(image * clear + rng.uniform(180, 225) * (1 - clear))


def _bytes(values: Array) -> Array:
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)


CONDITIONS: dict[str, Condition] = {
    "as recorded": lambda image, _water, _rng: image,
    "rail": add_rail,
    "ripple": add_ripple,
    "shadow": add_shadow,
    "fog": add_fog,
}
