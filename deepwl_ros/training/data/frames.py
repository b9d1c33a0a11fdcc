"""Training frames, decoded and shrunk once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, resize, shrink, size_of
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.io.readers.reader import read_frames

FRAME_SCALE = 0.4  # of the frames that whole-frame networks learn from
MOST_UNLABELLED = 128  # frames of one recording
# A frame's weight is its site's size to this power, so one large site cannot outweigh the rest.
SITE_SIZE_POWER = -0.75


@dataclass(frozen=True)
class TrainingFrames:
    images: list[Array]
    masks: list[Array]  # 255 is water; values between are a pixel's share of it
    cumulative_weights: Array

    def choose(self, count: int, rng: np.random.Generator) -> Array:
        return self.cumulative_weights.searchsorted(rng.random(count), side="right")

    def draw(self, rng: np.random.Generator) -> tuple[Array, Array]:
        (index,) = self.choose(1, rng)
        return self.images[index], self.masks[index]

    def joined_by(
        self, images: Sequence[Array], masks: Sequence[Array], share: float
    ) -> "TrainingFrames":
        """These frames and others, which get `share` of the draws."""
        others = np.linspace(1 - share, 1, len(images) + 1)[1:]
        weights = np.concatenate([self.cumulative_weights * (1 - share), others])
        return TrainingFrames([*self.images, *images], [*self.masks, *masks], weights)


def load_frames(sites: Sequence[Site], scale: float) -> TrainingFrames:
    images, masks, weights = [], [], []
    for site in sites:
        for frame in site:
            images.append(shrink(frame.image, scale))
            masks.append(resize(frame.water.astype(np.uint8) * 255, size_of(images[-1])))
            weights.append(len(site) ** SITE_SIZE_POWER)
    if not any(mask.min() < 128 <= mask.max() for mask in masks):
        raise InputError(
            "no mask holds both water (white) and land (black), so there is no "
            "positive patch; add frames that show a waterline"
        )
    cumulative = np.cumsum(weights)
    return TrainingFrames(images, masks, cumulative / cumulative[-1])


def load_unlabelled(recording: Path) -> list[Array]:
    """Frames spread evenly through a recording of any length."""
    kept: list[Array] = []
    every = 1
    images = (frame.image for frame in read_frames(recording) if frame.image is not None)
    for index, image in enumerate(images):
        if index % every == 0:
            kept.append(shrink(image, FRAME_SCALE))
        if len(kept) > MOST_UNLABELLED:
            kept, every = kept[::2], 2 * every
    return kept
