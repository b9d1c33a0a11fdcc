"""Disturbances to draw onto a frame. None of them moves the true line."""

from collections.abc import Callable

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, distance_to, frame_scale, size_of
from deepwl_ros.tools.scenes.grain import grain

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


def add_glare(image: Array, water: Array, rng: np.random.Generator) -> Array:
    """A low sun: a burnt-out core near the line, in a wide veil."""
    width, height = size_of(image)
    line_rows = np.flatnonzero(water.any(axis=1) & ~water.all(axis=1))
    middle = (rng.uniform(0, width), rng.choice(line_rows) if line_rows.size else height / 2)
    reach = rng.uniform(120, 380, 2) * frame_scale(image)
    across, down = (
        np.square((np.arange(count, dtype=np.float32) - at) / radius)
        for count, at, radius in zip((width, height), middle, reach, strict=True)
    )
    glow = 330 / (1 + across + down[:, None]) ** 1.5
    return _bytes(image + glow[..., None] * rng.uniform(0.85, 1, 3).astype(np.float32))


def add_droplets(image: Array, water: Array, rng: np.random.Generator) -> Array:
    """A wet lens: blots that blur and displace what lies behind them."""
    size, scale = size_of(image), frame_scale(image)
    cells = int(rng.integers(5, 12))
    wet = np.clip(4 * (grain(rng, size, (cells, cells)) - rng.uniform(-0.2, 0.8)), 0, 1)
    x, y = (
        np.asarray(axis + 25 * scale * grain(rng, size, (cells, cells)), np.float32)
        for axis in np.indices(water.shape, np.float32)[::-1]
    )
    smear = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    side = 2 * round(rng.uniform(10, 35) * scale) + 1
    smear = cv2.blur(cv2.blur(smear, (side, side)), (side, side))
    return np.asarray(cv2.blendLinear(smear, image, wet, 1 - wet))


def add_darkness(image: Array, water: Array, rng: np.random.Generator) -> Array:
    """Dusk: little light, and the sensor's noise over it."""
    noise = rng.standard_normal(water.shape, np.float32)[..., None] * np.float32(rng.uniform(1, 4))
    return _bytes(image * np.float32(rng.uniform(0.06, 0.25)) + noise + 4)


def _bytes(values: Array) -> Array:
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)


# The paper's Table III.
CONDITIONS: dict[str, Condition] = {
    "as recorded": lambda image, _water, _rng: image,
    "rail": add_rail,
    "ripple": add_ripple,
    "shadow": add_shadow,
    "fog": add_fog,
}
POOR_SIGHT: dict[str, Condition] = {
    "fog": lambda image, water, rng: add_fog(image, water, rng, rng.uniform(1, 3.5)),
    "glare": add_glare,
    "darkness": add_darkness,
    "wet lens": add_droplets,
}
