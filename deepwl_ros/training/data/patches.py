"""Labelled WLpeepholes, cut from masks: positive when the line crosses the recognizing field."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, frame_scale, shore
from deepwl_ros.detection.peepholes import PATCH
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.training.data.augment import Crop, random_light
from deepwl_ros.training.data.frames import load_frames

ZOOM = (0.55, 1.5)  # so that one classifier serves observing fields from r/2 to 3r/2
# Of the negatives: just off the line, and on strong edges such as roofs and reflections.
NEAR_MISS_SHARE = 0.3
EDGE_SHARE = 0.45
MOST_TRIES = 2000


def crosses(masks: Array, side: int) -> Array:
    """Whether the middle `side` x `side` of each (N, H, W) mask holds both water and land."""
    start = (masks.shape[1] - side) // 2
    field = masks[:, start : start + side, start : start + side]
    return np.asarray((field.max(axis=(1, 2)) > 127) & (field.min(axis=(1, 2)) <= 127))


class PatchCutter:
    def __init__(self, sites: Sequence[Site], observing_field: int, recognizing_field: int) -> None:
        self._frames = load_frames(sites, min(1.0, PATCH / observing_field))
        self._observing_field = observing_field
        self._ratio = recognizing_field / observing_field
        self._lines = [np.argwhere(shore(mask > 127))[:, ::-1] for mask in self._frames.masks]
        self._edges = [_strong_edges(image) for image in self._frames.images]

    def cut(
        self, count: int, positive: bool, rng: np.random.Generator, relight: bool = False
    ) -> Array:
        patches = np.empty((count, PATCH, PATCH, 3), np.uint8)
        for slot, index in enumerate(self._frames.choose(count, rng)):
            patch = self._cut_one(index, positive, rng)
            patches[slot] = random_light(patch, rng) if relight else patch
        return patches

    def _cut_one(self, index: int, positive: bool, rng: np.random.Generator) -> Array:
        for _ in range(MOST_TRIES):
            image, mask = self._frames.images[index], self._frames.masks[index]
            side = self._observing_field * frame_scale(image) * rng.uniform(*ZOOM)
            centre = self._propose(index, positive, side, rng)
            place = Crop(
                centre,
                np.array([side, side]),
                math.radians(rng.normal(0, 6)),
                rng.random() < 0.5,
            )
            water = place.view(mask, (PATCH, PATCH))
            if crosses(water[None], 2 * round(PATCH * self._ratio / 2))[0] == positive:
                return place.view(image, (PATCH, PATCH))
            index = self._frames.choose(1, rng)[0]
        kind = "positive" if positive else "negative"
        raise InputError(f"the masks give almost no {kind} patch; check that white is the water")

    def _propose(self, index: int, positive: bool, side: float, rng: np.random.Generator) -> Array:
        line, kind = self._lines[index], rng.random()
        if len(line) and (positive or kind < NEAR_MISS_SHARE):
            points, reach = line, self._ratio / 2 if positive else 0.7
        elif kind > 1 - EDGE_SHARE:
            points, reach = self._edges[index], self._ratio / 2
        else:
            return np.asarray(rng.random(2) * self._frames.masks[index].shape[::-1])
        return np.asarray(points[rng.integers(len(points))] + rng.uniform(-reach, reach, 2) * side)


def _strong_edges(image: Array) -> Array:
    """x, y of the strongest tenth of the coarse, roughly level edges."""
    step = max(1, round(12 * frame_scale(image)))
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    strength = np.abs(cv2.Sobel(cv2.blur(grey, (step, step))[::step, ::step], cv2.CV_16S, 0, 1))
    return np.asarray(np.argwhere(strength >= np.quantile(strength, 0.9))[:, ::-1] * step, np.int16)
