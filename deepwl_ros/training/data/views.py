"""Batches of whole-frame views with their masks, and the loss that goes with them."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from deepwl_ros.core.imaging import Array
from deepwl_ros.training.data.augment import (
    add_sensor_faults,
    random_crop,
    random_light,
    random_weather,
)
from deepwl_ros.training.data.distractors import (
    add_border,
    add_flare,
    add_glints,
    cover_lens,
    tint_water,
)
from deepwl_ros.training.data.frames import TrainingFrames
from deepwl_ros.training.data.reflections import calm_water
from deepwl_ros.training.data.surfaces import land_crop
from deepwl_ros.training.data.synthetic_obstacles import add_floats, add_obstacles, add_wall
from deepwl_ros.training.networks.layers import double

NEAR_LINE, NEAR_LINE_WEIGHT = 3, 9.0  # pixels of the half-size view, and what they count for


@dataclass(frozen=True)
class AugmentConfig:
    """How views differ from their frames. Shares are of the views."""

    size: tuple[int, int]
    # A strip of another view stops a network from knowing a bank by its site.
    strips: float = 0.08
    only_land: float = 0.06
    calm_water: float = 0.08
    tinted_water: float = 0.2
    glints: float = 0.06
    walls: float = 0.25
    obstacles: float = 0.2
    floats: float = 0.25
    flare: float = 0.03
    weather: float = 0.1
    covered_lens: float = 0.025
    sensor_faults: float = 0.2
    borders: float = 0.08


def random_view(
    frames: TrainingFrames, index: int, config: AugmentConfig, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A view of one frame with things drawn on it, and its mask."""

    def chance(share: float) -> bool:
        return rng.random() < share

    if frames.land and chance(config.only_land):
        image = land_crop(frames.land, config.size, rng)
        return random_light(image, rng), np.zeros(image.shape[:2], np.uint8)
    crop = random_crop(frames.masks[index], rng)
    image, mask = (crop.view(each[index], config.size) for each in (frames.images, frames.masks))
    if chance(config.tinted_water):
        tint_water(image, mask, rng)
    if chance(config.calm_water):
        calm_water(image, mask, rng)
    if chance(config.glints):
        add_glints(image, mask, rng)
    if chance(config.walls):
        add_wall(image, mask, frames.land, rng)
    if chance(config.obstacles):
        add_obstacles(image, mask, frames.land, rng)
    if chance(config.floats):
        add_floats(image, mask, rng)
    if chance(config.flare):
        add_flare(image, rng)
    image = random_weather(random_light(image, rng), mask, config.weather, rng)
    if chance(config.covered_lens):
        cover_lens(image, mask, rng)
    if chance(config.sensor_faults):
        image = add_sensor_faults(image, rng)
    if chance(config.borders):
        add_border(image, rng)
    return image, mask


def draw_views(
    frames: TrainingFrames, count: int, config: AugmentConfig, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A batch of images, and their masks."""
    views = [random_view(frames, index, config, rng) for index in frames.choose(count, rng)]
    images, masks = (np.stack(part) for part in zip(*views, strict=True))
    for index in np.flatnonzero(rng.random(count) < config.strips):
        cut = int(rng.uniform(0.25, 0.75) * config.size[0])
        images[index, :, :cut], masks[index, :, :cut] = (each[:, :cut] for each in views[index - 1])
    return images, masks


def water_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Cross-entropy at half size, weighted towards the pixels near a true or a predicted line.

    With weight on true lines alone, a made-up rock would cost far less than a missed one.
    """
    logits, water = double(logits.float()), functional.avg_pool2d(masks[:, None] / 255, 2)
    near = _near_line(water > 0.5) | _near_line(logits > 0)
    weight = torch.where(near, NEAR_LINE_WEIGHT, 1.0)
    return functional.binary_cross_entropy_with_logits(logits, water, weight)


def _near_line(water: Tensor) -> Tensor:
    return _grown(water) & _grown(~water)


def _grown(cells: Tensor) -> Tensor:
    """By NEAR_LINE each way. On a CPU, torch's pooling takes a tenth of a step over this."""
    height, width = cells.shape[-2:]
    padded, shifts = functional.pad(cells, (NEAR_LINE,) * 4), range(2 * NEAR_LINE + 1)
    rows = reduce(torch.logical_or, (padded[..., at : at + height, :] for at in shifts))
    return reduce(torch.logical_or, (rows[..., at : at + width] for at in shifts))
