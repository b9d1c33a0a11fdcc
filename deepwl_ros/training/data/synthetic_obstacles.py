"""Floating things, drawn onto training views. Labelled sets hold few buoys and birds, and
without these a network learns that a small blot on the water is always a glint."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale
from deepwl_ros.tools.scenes.grain import grain

WIDTHS = (22, 150)  # reference pixels


def add_floats(image: Array, mask: Array, rng: np.random.Generator) -> None:
    """Draw up to four on the water, with their reflections, and mark them in `mask`."""
    water = np.argwhere(mask[::4, ::4] > 127) * 4
    for _ in range(rng.integers(1, 5) if len(water) else 0):
        # Rows are in order, so this favours far water, where things look small and many.
        y, x = water[int(len(water) * rng.random() ** 2.5)]
        width = max(4, round(np.exp(rng.uniform(*np.log(WIDTHS))) * frame_scale(image)))
        height = max(4, round(width * rng.uniform(0.45, 1.2)))
        if y < height or y + height > len(mask) or x + width > mask.shape[1]:
            continue
        cover, paint = _shape(width, height, rng), _paint(width, height, rng)
        above, below = np.s_[y - height : y, x : x + width], np.s_[y : y + height, x : x + width]
        ripples = np.clip(0.8 + 0.4 * grain(rng, (width, height), (2, max(2, height // 2))), 0, 1)
        fading = np.linspace(rng.uniform(0, 0.8), 0, height)[:, None]
        mirror = cv2.blur(cover[::-1], (5, 1)) * ripples * fading * (mask[below] > 127)
        for place, share, colour in ((above, cover, paint), (below, mirror, paint[::-1])):
            image[place] = image[place] + share[..., None] * (colour - image[place])
        mask[above] = mask[above] * (1 - cover)


def _shape(width: int, height: int, rng: np.random.Generator) -> Array:
    """A hull that sits in the water, with a few rounded parts on it. From 0 to 1."""
    side = 64
    shape = np.zeros((side, side), np.uint8)
    cv2.ellipse(shape, ((32, 54), (60, rng.uniform(36, 90)), rng.uniform(-15, 15)), (255,), -1)
    for _ in range(rng.integers(3)):
        part = (
            (rng.uniform(12, 52), 32),
            (rng.uniform(8, 30), rng.uniform(30, 60)),
            rng.uniform(-25, 25),
        )
        cv2.ellipse(shape, part, (255,), -1)
    cover = cv2.resize(shape, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)
    return cv2.GaussianBlur(cover, (3, 3), 0.5)


def _paint(width: int, height: int, rng: np.random.Generator) -> Array:
    """Light, dark or coloured, with shading."""
    light, dark, coloured = rng.uniform(200, 280, 1), rng.uniform(10, 50, 1), rng.uniform(0, 255, 3)
    base = (light, dark, coloured)[rng.choice(3, p=[0.45, 0.15, 0.4])]
    marks = rng.uniform(4, 28) * grain(rng, (width, height), (4, 4))
    shade = np.linspace(1, rng.uniform(0.55, 1), height)[:, None, None]
    return np.asarray(np.clip(base * shade + rng.normal(0, 6, 3) + marks[..., None], 0, 255))
