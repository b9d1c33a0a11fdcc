"""What DINOv2-small sees in each frame. It is slow on a CPU, so each frame is looked at once."""

import hashlib
import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from deepwl_ros.core.imaging import Array
from deepwl_ros.io.files import replacing
from deepwl_ros.training.job import Job
from deepwl_ros.training.networks.layers import Normalise, pretrained_network

DINO = "vit_small_patch14_dinov2.lvd142m"
BLOCKS = [8, 11]  # the earlier one knows texture, the last one meaning
TOKEN, MOST_TOKENS = 14, 680
CHANNELS = 128
PROJECTION_FRAMES = 40


class FeatureCache:
    """Feature maps as (CHANNELS, rows, columns), kept in the job's folder by the frame's hash."""

    def __init__(self, job: Job) -> None:
        self._job, self._folder = job, job.output / "features"

    def maps(self, images: Sequence[Array]) -> list[Array]:
        basis = self._folder / "projection.npy"
        if not basis.exists():
            self._store(basis.name, self._projection(images))
        projection = np.load(basis)
        maps = []
        for image in tqdm(images, desc="DINOv2", mininterval=2):
            path = self._folder / f"{hashlib.sha256(image.tobytes()).hexdigest()[:24]}.npy"
            if not path.exists():
                reduced = self._tokens(image) @ projection[:-1] + projection[-1]
                self._store(path.name, reduced.transpose(2, 0, 1).astype(np.float16))
            maps.append(np.load(path))
        return maps

    def _store(self, name: str, values: Array) -> None:
        with replacing(self._folder / name) as draft:
            np.save(draft, values)

    @cached_property
    def _dino(self) -> torch.nn.Module:
        return pretrained_network(DINO, dynamic_img_size=True).eval().to(self._job.device)

    @torch.inference_mode()
    def _tokens(self, image: Array) -> Array:
        height, width = image.shape[:2]
        side = max(TOKEN, math.sqrt(width * height / MOST_TOKENS))
        size = (TOKEN * round(width / side), TOKEN * round(height / side))
        pixels = torch.from_numpy(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
        rgb = Normalise.imagenet()(pixels[None]).flip(1).to(self._job.device)
        maps = self._dino.forward_intermediates(  # type: ignore[operator]
            rgb, indices=BLOCKS, norm=True, intermediates_only=True
        )
        return np.asarray(torch.cat(maps, dim=1)[0].permute(1, 2, 0).cpu())

    def _projection(self, images: Sequence[Array]) -> Array:
        """Principal components, half whitened, with the offset as a last row."""
        chosen = images[:: math.ceil(len(images) / PROJECTION_FRAMES)]
        tokens = np.concatenate([row for image in chosen for row in self._tokens(image)])
        variances, axes = (part[..., -CHANNELS:] for part in np.linalg.eigh(np.cov(tokens.T)))
        axes = axes / variances**0.25 / np.sqrt(np.sqrt(variances).mean())
        return np.vstack([axes, -tokens.mean(axis=0) @ axes]).astype(np.float32)


def view_features(features: Array, place: Array, size: tuple[int, int]) -> Array:
    """A frame's features as a view shows them, channels last. `place` is `Crop.normalised`."""
    shape = [1, CHANNELS, size[1], size[0]]
    grid = functional.affine_grid(torch.from_numpy(place[None]).float(), shape, align_corners=False)
    whole = torch.from_numpy(features[None]).float()
    view = functional.grid_sample(whole, grid, padding_mode="reflection", align_corners=False)
    return np.asarray(view[0].permute(1, 2, 0))
