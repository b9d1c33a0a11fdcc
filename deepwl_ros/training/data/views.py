"""Batches of whole-frame views with their masks, and the loss that goes with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from deepwl_ros.core.imaging import Array
from deepwl_ros.training.data.augment import random_crop, random_light, random_weather
from deepwl_ros.training.data.features import view_features
from deepwl_ros.training.data.frames import TrainingFrames
from deepwl_ros.training.data.synthetic_obstacles import add_floats
from deepwl_ros.training.networks.layers import double
from deepwl_ros.training.networks.scout import INPUT_SIZE

BAND_SHARE = 5 / 8  # of a view's rows
FEATURE_STRIDE = 16
NEAR_LINE_WEIGHT = 9.0


@dataclass(frozen=True)
class AugmentConfig:
    """How views differ from their frames. Shares are of the views."""

    size: tuple[int, int] = INPUT_SIZE
    # Only the rows about the line: 60% more frames in the same time.
    band: bool = False
    # A strip of another frame stops a network from knowing a bank by its site.
    strips: float = 0.0
    floats: float = 0.0
    weather: float = 0.0


def draw_views(
    frames: TrainingFrames,
    count: int,
    variety: AugmentConfig,
    rng: np.random.Generator,
    features: Sequence[Array] = (),
) -> list[Array]:
    """Images and masks; with each frame's `features`, those as well, channels last."""
    views = []
    for index in frames.choose(count, rng):
        place = random_crop(frames.masks[index], rng)
        image, mask = (
            place.view(each[index], variety.size) for each in (frames.images, frames.masks)
        )
        if rng.random() < variety.floats:
            add_floats(image, mask, rng)
        view = [random_weather(random_light(image, rng), mask, variety.weather, rng), mask]
        if features:
            size = (variety.size[0] // FEATURE_STRIDE, variety.size[1] // FEATURE_STRIDE)
            view.append(view_features(features[index], place.normalised(frames.masks[index]), size))
        if variety.band:
            rows = 32 * int(BAND_SHARE * len(mask) / 32)
            top = _band_top(mask, rows, rng)
            view = [part[_span(top, top + rows, len(part) / len(mask))] for part in view]
        views.append(view)
    batch = [np.stack(part) for part in zip(*views, strict=True)]
    for index in np.flatnonzero(rng.random(count) < variety.strips):
        cut = FEATURE_STRIDE * int(rng.uniform(0.25, 0.75) * variety.size[0] / FEATURE_STRIDE)
        for part, other in zip(batch, views[index - 1], strict=True):
            columns = _span(0, cut, other.shape[1] / variety.size[0])
            part[index, :, columns] = other[:, columns]
    return batch


def _span(start: int, stop: int, scale: float) -> slice:
    return slice(round(start * scale), round(stop * scale))


def _band_top(mask: Array, rows: int, rng: np.random.Generator) -> int:
    line_rows = np.nonzero(np.diff(mask[:, ::8] > 127, axis=0))[0]
    middle = rng.choice(line_rows) if line_rows.size else rng.integers(len(mask))
    top = np.clip(middle - rows * rng.uniform(0.15, 0.85), 0, len(mask) - rows)
    return FEATURE_STRIDE * round(float(top) / FEATURE_STRIDE)


def water_loss(logits: Tensor, masks: Array) -> Tensor:
    """Cross-entropy at half size, weighted towards the pixels near the line."""
    halves = [
        cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for mask in masks
    ]
    reach = np.ones((7, 7), np.uint8)
    near = np.stack([cv2.morphologyEx(half, cv2.MORPH_GRADIENT, reach) > 127 for half in halves])
    water, weight = (
        torch.as_tensor(values[:, None], dtype=torch.float32, device=logits.device)
        for values in (np.stack(halves) / 255, np.where(near, NEAR_LINE_WEIGHT, 1.0))
    )
    return functional.binary_cross_entropy_with_logits(double(logits), water, weight)
