"""Training frames, decoded and shrunk once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, resize, shrink, size_of
from deepwl_ros.core.pictures import read_image
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.training.job import Job

FRAME_SCALE = 0.5  # of the frames that whole-frame networks learn from
LAND_SCALE = 0.3
# A site's weight is its size to this power, so one large site cannot outweigh the rest.
SITE_SIZE_POWER = 0.25


@dataclass(frozen=True)
class TrainingFrames:
    images: list[Array]
    masks: list[Array]  # 255 is water; values between are a pixel's share of it
    cumulative_weights: Array
    land: Sequence[Array] = ()  # pictures with no water in them

    def choose(self, count: int, rng: np.random.Generator) -> Array:
        return self.cumulative_weights.searchsorted(rng.random(count), side="right")

    def draw(self, rng: np.random.Generator) -> tuple[Array, Array]:
        (index,) = self.choose(1, rng)
        return self.images[index], self.masks[index]


def load_frames(
    sites: Sequence[Site], scale: float, shares: Mapping[str, float] | None = None
) -> TrainingFrames:
    images, masks, weights = [], [], []
    for site, share in zip(sites, site_shares(sites, shares or {}), strict=True):
        for frame in site:
            images.append(shrink(frame.image, scale))
            masks.append(resize(frame.water.astype(np.uint8) * 255, size_of(images[-1])))
            weights.append(share / len(site))
    if not any(mask.min() < 128 <= mask.max() for mask in masks):
        raise InputError(
            "no mask holds both water (white) and land (black), so there is no "
            "positive patch; add frames that show a waterline"
        )
    cumulative = np.cumsum(weights)
    return TrainingFrames(images, masks, cumulative / cumulative[-1])


def site_shares(sites: Sequence[Site], stated: Mapping[str, float]) -> Array:
    """Each site's share of the draws. Those that are not `stated` divide the rest by size."""
    names = [site.name for site in sites]
    for name in stated.keys() - names:
        raise InputError(f"a share is given for {name}, but the sites are {', '.join(names)}")
    shares = np.array([stated.get(name, 0.0) for name in names])
    sizes = np.array([(site.name not in stated) * len(site) ** SITE_SIZE_POWER for site in sites])
    if sizes.any() and shares.sum() >= 1:
        raise InputError(f"the shares add up to {shares.sum():g}; leave some for the other sites")
    return np.asarray(shares + (1 - shares.sum()) * sizes / max(sizes.sum(), 1))


def load_mixture(job: Job, scale: float) -> TrainingFrames:
    """The job's frames, with its pictures of land."""
    pictures = (read_image(path) for path in job.land)
    land = [shrink(picture, LAND_SCALE) for picture in pictures]
    return replace(load_frames(job.sites, scale, job.shares), land=land)
