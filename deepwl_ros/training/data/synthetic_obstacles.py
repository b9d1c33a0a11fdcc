"""Near things, drawn onto training views with their reflections, and marked in the mask.

A boat's own frames nearly always have water at their foot, and few hold a buoy or a log. Without
these drawings a network takes a wall for a river, and a small blot on the water for a glint.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.tools.scenes.grain import grain
from deepwl_ros.training.data.reflections import add_reflection
from deepwl_ros.training.data.surfaces import SIDE, random_colour, random_surface

Outline = Callable[[np.random.Generator], Array]  # a square of bytes, white where the thing is
OUTLINE_SIDE = 64
FLOAT_WIDTHS = (0.011, 0.1)  # shares of the view's width
OBSTACLE_WIDTHS = (0.04, 0.6)


def add_wall(image: Array, mask: Array, land: Sequence[Array], rng: np.random.Generator) -> None:
    """A wall, bank or pontoon, across the view or along one side, from far to past its foot."""
    width, height = size_of(mask)
    wet_rows = np.flatnonzero(mask.max(axis=1) > 127)
    if not wet_rows.size:
        return
    horizon = wet_rows[0] - 0.02 * height
    columns = np.arange(width, dtype=np.float32)
    corners, nearness = _wall_plan(rng)
    drop = np.interp(columns / width, corners, nearness * (height - horizon)).astype(np.float32)
    raggedness = (rng.random(2) < (0.3, 0.35)) * rng.uniform(0, (0.05, 0.15))
    bumps = grain(rng, (width, 2), (int(rng.integers(5, 40)), 2))
    foot = horizon + drop * (1 + raggedness[0] * bumps[0])
    tallness = np.exp(rng.uniform(*np.log((0.1, 1.2) if rng.random() < 0.45 else (1.2, 8))))
    top = foot - drop * tallness * (1 + raggedness[1] * bumps[1])

    rows = np.arange(height, dtype=np.float32)[:, None]
    across = (columns >= corners[0] * width) & (columns <= corners[-1] * width)
    cover = np.minimum(foot - rows + 0.5, rows - top + 0.5).clip(0, 1) * across
    # The tile shrinks with distance, as a real wall's bricks do.
    density = SIDE * np.exp(rng.uniform(-0.9, 0.6)) * np.sqrt(drop.mean() / height) / drop
    x = np.broadcast_to(np.cumsum(density * (height / width)), mask.shape).astype(np.float32)
    y = ((rows - foot) * density + SIDE - 1).astype(np.float32)
    surface = random_surface(land, rng)
    paint = cv2.remap(surface, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.5:
        wet = ((rows - foot + drop * rng.uniform(0.02, 0.25) * (1 + 0.1 * bumps[1])) / 3).clip(0, 1)
        paint = (paint * (1 - rng.uniform(0.15, 0.7) * wet)[..., None]).astype(np.uint8)
    _stand(image, mask, paint, cover.astype(np.float32), foot, rng)


def _wall_plan(rng: np.random.Generator) -> tuple[Array, Array]:
    """Corners, as shares of the width, and how far each lies from the horizon to the foot."""
    kind = rng.random()
    if kind < 0.45:
        corners = np.array([0, rng.random(), 1])
        nearness = rng.uniform(0.06, 1.35) * np.exp(rng.normal(0, rng.uniform(0, 0.4), 3))
    elif kind < 0.85:
        corners = np.array([0, rng.uniform(0.25, 1)])
        nearness = np.array([rng.uniform(0.3, 1.8), rng.uniform(0.02, 0.2)])
    else:
        corners = np.array([0, rng.uniform(0.2, 0.8)])
        nearness = rng.uniform(0.1, 1.3) * np.exp(rng.normal(0, 0.15, 2))
    return (1 - corners[::-1], nearness[::-1]) if rng.random() < 0.5 else (corners, nearness)


def add_obstacles(
    image: Array, mask: Array, land: Sequence[Array], rng: np.random.Generator
) -> None:
    """Up to three rocks, logs, boxes, piles or hulls."""
    for _ in range(rng.integers(1, 4)):
        outline, aspects, breadth = OBSTACLES[rng.integers(len(OBSTACLES))]
        width = breadth * np.exp(rng.uniform(*np.log(OBSTACLE_WIDTHS)))
        size = (width, width * np.exp(rng.uniform(*np.log(aspects))))
        side = round(SIDE * rng.uniform(0.3, 1))
        surface = random_surface(land, rng)[:side, :side]
        _place(image, mask, outline(rng), surface, size, rng.random() ** 1.5, rng)


def add_floats(image: Array, mask: Array, rng: np.random.Generator) -> None:
    """Up to four buoys or birds."""
    for _ in range(rng.integers(1, 5)):
        width = np.exp(rng.uniform(*np.log(FLOAT_WIDTHS)))
        size = (width, width * rng.uniform(0.5, 1.3 if rng.random() < 0.8 else 3.5))
        colour = random_colour(rng) if rng.random() < 0.6 else rng.uniform(0, 255, 3)
        marks = 1 + rng.uniform(0.02, 0.2) * grain(rng, (16, 16), (4, 4))
        surface = np.clip(marks[..., None] * colour, 0, 255).astype(np.uint8)
        # Far water is favoured, where things look small and many.
        _place(image, mask, _float(rng), surface, size, rng.random() ** 2.5, rng)


def _place(
    image: Array,
    mask: Array,
    outline: Array,
    surface: Array,
    size: tuple[float, float],
    nearness: float,
    rng: np.random.Generator,
) -> None:
    """Stand a thing on the water. `size` is in widths of a 4:3 frame, whatever the view's shape."""
    water = np.argwhere(mask[::4, ::4] > 127) * 4
    if not len(water):
        return
    y, x = map(int, water[int(len(water) * nearness)] + rng.integers(4, size=2))
    width = max(3, round(size[0] * mask.shape[1]))
    height = max(3, round(size[1] * len(mask) * 4 / 3))
    margin = 4 + width // 8
    left, top = max(0, x - width // 2 - margin), max(0, y - height)
    window = np.s_[top : y + height + margin, left : x + width // 2 + margin]
    shade = np.linspace(rng.uniform(0.9, 1.3), rng.uniform(0.5, 1), height)[:, None, None]
    thing = np.dstack(
        [
            np.clip(cv2.resize(surface, (width, height)) * shade, 0, 255).astype(np.uint8),
            cv2.resize(outline, (width, height), interpolation=cv2.INTER_AREA),
        ]
    )
    shift = np.array([[1, 0, x - width // 2 - left], [0, 1, y - height - top]], np.float32)
    thing = cv2.warpAffine(thing, shift, size_of(mask[window]))
    cover = thing[..., 3] / np.float32(255)
    solid = cover > 0.5
    lowest = len(solid) - solid[::-1].argmax(axis=0)
    # Under an overhang the water begins lower than the thing's own edge.
    sunk = solid.any(axis=0) & (lowest > y - top - max(2, 0.45 * height))
    foot = np.where(sunk, lowest, y - top) - 0.5
    _stand(image[window], mask[window], np.ascontiguousarray(thing[..., :3]), cover, foot, rng)


def _stand(
    image: Array, mask: Array, paint: Array, cover: Array, foot: Array, rng: np.random.Generator
) -> None:
    if rng.random() < 0.85:
        add_reflection(image, mask, np.dstack([paint, (255 * cover).astype(np.uint8)]), foot, rng)
    image[:] = cv2.blendLinear(paint, np.ascontiguousarray(image), cover, 1 - cover)
    mask[:] = mask * (1 - cover)


def _filled(corners: Array) -> Array:
    """A polygon whose corners are shares of the square."""
    outline = np.zeros((OUTLINE_SIDE, OUTLINE_SIDE), np.uint8)
    return cv2.fillPoly(outline, [np.rint(corners * (OUTLINE_SIDE - 1)).astype(np.int32)], (255,))


def _float(rng: np.random.Generator) -> Array:
    outline = np.zeros((OUTLINE_SIDE, OUTLINE_SIDE), np.uint8)
    if rng.random() < 0.4:
        return cv2.ellipse(outline, ((32, 36), (62, 70), 0), (255,), -1)
    cv2.ellipse(outline, ((32, 54), (60, rng.uniform(36, 90)), rng.uniform(-15, 15)), (255,), -1)
    for _ in range(rng.integers(3)):
        axes = (rng.uniform(8, 30), rng.uniform(30, 60))
        cv2.ellipse(outline, ((rng.uniform(12, 52), 32), axes, rng.uniform(-25, 25)), (255,), -1)
    return outline


def _rock(rng: np.random.Generator) -> Array:
    angles = np.sort(rng.uniform(0, 2 * np.pi, 16))
    x, y = np.array([np.cos(angles), np.sin(angles)]) * rng.uniform(0.7, 1, 16)
    return _filled(np.column_stack([0.5 + x / 2, 0.8 + y * np.where(y < 0, 0.8, 0.2)]))


def _box(rng: np.random.Generator) -> Array:
    corners = np.array([(0, 0), (0.5, 0), (1, 0), (1, 1), (0.5, 1), (0, 1)])
    return _filled(np.abs(corners - rng.uniform(0, 0.15) * rng.random((6, 2))))


def _log(rng: np.random.Generator) -> Array:
    along = np.linspace(0, 1, 8)
    rise = rng.uniform(0, 0.5) * (along if rng.random() < 0.5 else 1 - along)
    upper = np.column_stack([along, rise + rng.uniform(0, 0.12, 8)])
    lower = np.column_stack([along, 1 - rise.max() + rise])
    return _filled(np.vstack([upper, lower[::-1]]))


def _hull(rng: np.random.Generator) -> Array:
    deck, (bow, stern) = rng.uniform(0.2, 0.65), rng.uniform(0, 0.2, 2)
    front, back = np.sort(rng.uniform(0.15, 0.85, 2))
    cabin = [(front, deck), (front + 0.05, 0), (back + 0.05, 0), (back + 0.05, deck)]
    return _filled(np.array([(0, 0.8 * deck), *cabin, (1, deck), (1 - stern, 1), (bow, 1)]))


# Each with its least and greatest height over width, and its breadth beside the others'.
OBSTACLES: list[tuple[Outline, tuple[float, float], float]] = [
    (_rock, (0.25, 0.8), 0.8),
    (_log, (0.05, 0.22), 1.3),
    (_box, (0.3, 1.3), 0.6),
    (_box, (2.5, 12), 0.25),  # a pile
    (_hull, (0.25, 0.7), 1.3),
]
