"""Draws training data in other processes, so that a GPU never waits for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from deepwl_ros.training.data.frames import FRAME_SCALE, load_mixture
from deepwl_ros.training.data.views import AugmentConfig, draw_views
from deepwl_ros.training.job import Job

Drawn = TypeVar("Drawn")


@dataclass
class _Draws(Dataset[Drawn], Generic[Drawn]):
    draw: Callable[[int], Drawn]

    def __getitem__(self, index: int) -> Drawn:
        return self.draw(index)


def drawn_ahead(job: Job, draw: Callable[[int], Drawn], indices: range) -> Iterator[Drawn]:
    """`draw` of each index, in order."""
    # Forked workers share the frames. OpenCV's own threads do not survive a fork.
    cv2.setNumThreads(0)
    yield from DataLoader(
        _Draws(draw),
        batch_size=None,
        sampler=indices,
        num_workers=job.workers,
        collate_fn=lambda drawn: drawn,
        pin_memory=job.workers > 0,
        multiprocessing_context="fork" if job.workers else None,
    )


def view_batches(job: Job, steps: range, config: AugmentConfig) -> Iterator[tuple[Tensor, Tensor]]:
    """Images and masks for each of those steps. They do not depend on the workers."""
    frames = load_mixture(job, FRAME_SCALE)

    def draw(step: int) -> list[Tensor]:
        rng = np.random.default_rng([job.seed, step])
        return [torch.from_numpy(each) for each in draw_views(frames, job.batch_size, config, rng)]

    # Not a generator function, so that bad frames are refused before the first step.
    batches = drawn_ahead(job, draw, steps)
    return ((job.tensor(images), job.tensor(masks)) for images, masks in batches)
