"""Square tiles of what near things are made of: concrete, brick, planks, paint and real land."""

from collections.abc import Sequence

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.tools.scenes.grain import grain

SIDE = 192
SIZE = (SIDE, SIDE)


def random_surface(land: Sequence[Array], rng: np.random.Generator) -> Array:
    """BGR bytes. Most tiles come from `land`, pictures with no water, if there are any."""
    kind = rng.random()
    if land and kind < 0.33:
        return land_crop(land, SIZE, rng)
    if land and kind < 0.62:
        grey = cv2.cvtColor(land_crop(land, SIZE, rng), cv2.COLOR_BGR2GRAY).astype(np.float32)
        relief = (grey - grey.mean()) * rng.uniform(0.15, 0.7) / 128
    else:
        relief = (_plain, _plain, _bricks, _planks, _stones)[rng.integers(5)](rng)
    if rng.random() < 0.5:
        # Rain leaves streaks that run down, where water's own run across.
        streaks = grain(rng, SIZE, (int(rng.integers(8, 70)), int(rng.integers(2, 5))))
        relief = relief + rng.uniform(0.01, 0.12) * streaks
    return np.asarray(np.clip((1 + relief)[..., None] * random_colour(rng), 0, 255), np.uint8)


def land_crop(land: Sequence[Array], size: tuple[int, int], rng: np.random.Generator) -> Array:
    picture = land[int(rng.integers(len(land)))]
    extent = np.array(picture.shape[:2])
    rows, columns = np.maximum(1, extent * rng.uniform(0.3, 1) * rng.uniform(0.7, 1, 2)).astype(int)
    top, left = rng.integers(extent - (rows, columns) + 1)
    return cv2.resize(picture[top : top + rows, left : left + columns], size)


def random_colour(rng: np.random.Generator) -> Array:
    """Concrete, wood or rust, black, white or any paint."""
    colours = (
        rng.uniform(60, 200) * (1 + rng.uniform(-0.16, 0.14) * np.array([-1, 0, 1])),
        rng.uniform(50, 180) * np.array([rng.uniform(0.3, 0.7), rng.uniform(0.5, 0.9), 1]),
        rng.uniform(10, 55) + rng.normal(0, 3, 3),
        rng.uniform(200, 260) + rng.normal(0, 5, 3),
        rng.uniform(0, 255, 3),
    )
    return np.asarray(colours[rng.choice(5, p=[0.4, 0.2, 0.2, 0.08, 0.12])], np.float32)


def _plain(rng: np.random.Generator) -> Array:
    strengths = rng.uniform(0, 1, 3) ** 2 * (0.15, 0.1, 0.15)
    layers = (grain(rng, SIZE, (cells, cells)) for cells in (4, 24, SIDE))
    return np.asarray(sum(float(a) * b for a, b in zip(strengths, layers, strict=True)))


def _bricks(rng: np.random.Generator) -> Array:
    height = int(rng.integers(6, 40))
    return _blocks(rng, round(height * rng.uniform(1, 3)), height, staggered=rng.random() < 0.8)


def _planks(rng: np.random.Generator) -> Array:
    boards = _blocks(rng, 4 * SIDE, int(rng.integers(6, 40)), staggered=False)
    boards += rng.uniform(0, 0.08) * grain(rng, SIZE, (5, 90))
    return np.ascontiguousarray(boards.T) if rng.random() < 0.6 else boards


def _blocks(rng: np.random.Generator, width: int, height: int, staggered: bool) -> Array:
    rows = np.arange(SIDE)[:, None]
    columns = np.arange(SIDE) + 3 + staggered * (rows // height % 2) * (width // 2)
    shades = rng.uniform(0, 0.15) * rng.standard_normal((SIDE, SIDE), np.float32)
    joint = rng.integers(1, 3)
    joints = (rows % height < joint) | (columns % width < joint)
    faces = shades[rows // height, columns // width]
    return np.asarray(np.where(joints, np.float32(rng.uniform(-0.7, 0.6)), faces) + _plain(rng))


def _stones(rng: np.random.Generator) -> Array:
    cells = int(rng.integers(5, 30))
    bumps = np.abs(grain(rng, SIZE, (cells, cells))).clip(0, 0.6)
    return np.asarray(rng.uniform(0.3, 1.2) * (bumps - 0.45) + _plain(rng))
