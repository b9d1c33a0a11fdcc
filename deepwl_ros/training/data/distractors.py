"""What looks solid and is not, and what gets between the lens and the water.

Walls alone would teach that smooth or dark means land, so the water must be smooth and dark too.
"""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.tools.scenes.grain import grain
from deepwl_ros.training.data.surfaces import random_colour

# BGR: mud, algae, peat, slate and deep sea.
WATER_COLOURS = np.array(
    [(85, 120, 145), (70, 110, 85), (30, 38, 40), (115, 115, 110), (95, 65, 35)], np.float32
)


def tint_water(image: Array, mask: Array, rng: np.random.Generator) -> None:
    """Give the water another colour, and weaker or stronger ripples."""
    colour = WATER_COLOURS[rng.integers(len(WATER_COLOURS))] * rng.uniform(0.6, 1.4)
    contrast, mean = rng.uniform(0.35, 1.15), np.array(cv2.mean(image, mask)[:3])
    shift = colour * rng.uniform(0.9, 1.1, 3) - contrast * mean
    tinted = cv2.transform(image, np.column_stack([contrast * np.eye(3), shift]))
    # The tint fades out before the line, so that it does not trace the label for the network.
    reach = 1 + int(len(mask) * rng.uniform(0.02, 0.25))
    share = (cv2.blur(mask, (reach, reach)) / np.float32(127.5) - 1).clip(0, 1) * (mask > 127)
    image[:] = cv2.blendLinear(tinted, image, share, 1 - share)


def add_glints(image: Array, mask: Array, rng: np.random.Generator) -> None:
    """Sparkle or foam, in patches."""
    size = size_of(mask)
    patches = grain(rng, size, (int(rng.integers(3, 8)), int(rng.integers(3, 10))))
    specks = grain(rng, size, (int(rng.integers(40, 130)), int(rng.integers(90, 220))))
    light = (rng.uniform(0.6, 2.5) * (specks + patches - rng.uniform(1.2, 2.6))).clip(0, 1)
    share = light * (mask > 127)
    image[:] = cv2.blendLinear(np.full_like(image, rng.integers(215, 256)), image, share, 1 - share)


def add_flare(image: Array, rng: np.random.Generator) -> None:
    """A row of pale, coloured discs from the sun."""
    size, ghosts = np.array(size_of(image)), np.zeros_like(image)
    sun = size * (rng.random(), rng.uniform(0, 0.3))
    for along in rng.uniform(0.3, 2.2, rng.integers(1, 5)):
        centre, axes = sun + along * (size / 2 - sun), size * rng.uniform(0.03, 0.22)
        cv2.ellipse(ghosts, (centre.tolist(), axes.tolist(), 0), rng.uniform(0, 90, 3).tolist(), -1)
    image[:] = cv2.add(image, cv2.blur(ghosts, (5, 5)))


def add_border(image: Array, rng: np.random.Generator) -> None:
    """Dark edges, or a lens's dark corners. The water goes on under them."""
    width, height = size_of(image)
    if rng.random() < 0.3:
        x, y = (np.linspace(-1, 1, count, dtype=np.float32) for count in (width, height))
        light = (rng.uniform(1.2, 1.6) - np.hypot(x, y[:, None])) * rng.uniform(1.5, 8)
        image[:] = image * light.clip(0, 1)[..., None]
        return
    dimming = rng.uniform(0, 0.5) * (rng.random() < 0.4)
    for side in (image, image[::-1], image.swapaxes(0, 1), image.swapaxes(0, 1)[::-1]):
        if rng.random() < 0.6:
            edge = side[: 1 + int(len(side) * 0.05 * rng.random() ** 3)]
            edge[:] = edge * dimming


def cover_lens(image: Array, mask: Array, rng: np.random.Generator) -> None:
    """Tape, mud or a leaf over part of the view. It is not water."""
    size = size_of(mask)
    x, y = (np.linspace(-1, 1, count, dtype=np.float32) for count in size)
    slant = float(rng.normal(0, 0.15) if rng.random() < 0.5 else rng.uniform(-2, 2))
    inside = x * np.float32(np.sin(slant)) + y[:, None] * np.float32(np.cos(slant))
    inside += rng.uniform(0, 0.5) * (rng.random() < 0.5) * grain(rng, size, (4, 4))
    cover = ((inside - rng.uniform(-0.3, 0.7)) * np.exp(rng.uniform(2, 5.5))).clip(0, 1)
    shading = 1 + rng.uniform(0, 0.12) * (rng.random() < 0.6) * grain(rng, size, (3, 3))
    paint = np.clip(shading[..., None] * random_colour(rng), 0, 255).astype(np.uint8)
    cover = cover.astype(np.float32)
    image[:] = cv2.blendLinear(paint, image, cover, 1 - cover)
    mask[:] = mask * (cover < 0.5)
