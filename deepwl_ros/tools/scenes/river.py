"""A drawn river with an exact mask, for the demo and for tests. It says nothing of accuracy."""

from collections.abc import Iterator

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.reduced import Reduced
from deepwl_ros.io.readers.frame import NANOSECONDS, STILLS_PER_SECOND, Frame
from deepwl_ros.tools.scenes.grain import grain

SKY, FOLIAGE, STONE, WATER = (240, 225, 205), (50, 115, 75), (125, 145, 155), (85, 100, 80)


def draw_river(
    size: tuple[int, int] = (960, 720), seed: int = 0, time: float = 0.0
) -> tuple[Array, Array]:
    """A BGR frame of a wooded bank over rippled, mirroring water, and where the water is."""
    rng = np.random.default_rng(seed)
    width, height = size
    y, x = np.indices((height, width), np.float32)
    across = x[:1] / width - 0.5
    level, bend, tilt = rng.uniform(0.42, 0.55), rng.uniform(0.1, 0.3), rng.uniform(-0.08, 0.08)
    line = height * (level + bend * across**2 + (tilt + 0.04 * np.sin(2 * time)) * across)
    depth = (y - line) / height

    layers = (grain(rng, size, (cells, cells * 3 // 4)) for cells in (14, 40, 110, 300))
    leaves = np.asarray(sum(layers)) / 2
    treetops = -0.3 + 0.04 * grain(rng, (width, 1), (9, 1)) + 0.012 * leaves
    land = np.where((depth > -0.025)[..., None], STONE, FOLIAGE) * np.exp(0.38 * leaves)[..., None]
    above = np.where((depth < treetops)[..., None], SKY, land).astype(np.float32)

    # Ripples shrink towards the bank, as perspective has it.
    waves = grain(rng, (512, 1024), (48, 256))
    distance = 1 / (np.abs(depth) + 0.12)
    on_waves = (256 + 70 * across * distance, 115 * distance + 9 * time % 40)
    ripple = cv2.remap(waves, *_maps(*on_waves), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    mirrored = _maps(x + 0.02 * width * depth * ripple, line - depth * height * (1 + 0.22 * ripple))
    reflection = cv2.remap(above, *mirrored, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    reflection = cv2.blur(reflection, (max(1, width // 90), max(1, height // 240)))
    surface = (0.45 * reflection + 0.5 * np.array(WATER)) * (1 + 0.06 * ripple[..., None])

    water = depth > 0
    return np.where(water[..., None], surface, above).clip(0, 255).astype(np.uint8), water


def _maps(x: Array, y: Array) -> tuple[Array, Array]:
    return x.astype(np.float32), y.astype(np.float32)


def river_frames(count: int) -> Iterator[Frame]:
    for index in range(count):
        time = index / STILLS_PER_SECOND
        picture = Reduced.whole(draw_river(time=time)[0])
        yield Frame(f"{index:06d}", index, time, picture, round(time * NANOSECONDS))
