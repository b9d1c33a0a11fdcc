"""Mirror images on water. They are labelled water, so that a network finds a thing's true foot."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.tools.scenes.grain import grain


def add_reflection(
    image: Array, mask: Array, thing: Array, foot: Array, rng: np.random.Generator
) -> None:
    """Mirror `thing`, a BGRA picture the size of `image`, about row `foot` of each column."""
    height, width = mask.shape
    top = max(0, int(foot.min()))
    if top >= height - 1:
        return
    size, rows = (width, height - top), np.arange(top, height, dtype=np.float32)[:, None]
    depth = np.maximum(rows - foot.astype(np.float32), 0)
    cells = (2 + int(width / rng.uniform(12, 70)), 2 + int(size[1] / rng.uniform(1.5, 9)))
    waves, roughness = grain(rng, size, cells), rng.random() ** 1.5
    # Ripple grows from nothing at the foot, or the seam would give the line away.
    sway = waves * np.minimum(depth * (0.25 * roughness), 1 + 9 * roughness)
    x, y = np.arange(width, dtype=np.float32) + 0.6 * sway, rows - 2 * depth + sway
    mirror = cv2.remap(thing, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    mirror = cv2.blur(mirror, (1 + 2 * int(rng.integers(2)), 1 + 2 * int(rng.integers(3))))

    fading = np.exp(depth * (-(rng.uniform(0, 1) ** 2) * 6 / height))
    share = rng.uniform(0.25, 0.95) * fading * (1 + 0.3 * roughness * waves)
    share *= mirror[..., 3] * (mask[top:] * np.float32(255**-2)) * (depth > 0)
    share = share.clip(0, 1)
    colour = cv2.convertScaleAbs(mirror[..., :3], alpha=rng.uniform(0.5, 0.95))
    image[top:] = cv2.blendLinear(colour, np.ascontiguousarray(image[top:]), share, 1 - share)


def calm_water(image: Array, mask: Array, rng: np.random.Generator) -> None:
    """Make the water mirror its bank."""
    water = mask > 127
    foot = np.where(water.any(axis=0), water.argmax(axis=0), len(mask)).astype(np.float32)
    level = cv2.blur(foot[None], (1 + size_of(mask)[0] // 20, 1))[0]
    add_reflection(image, mask, cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), level, rng)
