"""Fits the teacher's head, and labels frames with it."""

from functools import cache

import cv2
import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from deepwl_ros.core.imaging import Array, resize, size_of
from deepwl_ros.training.data.frames import FRAME_SCALE, load_mixture
from deepwl_ros.training.data.views import AugmentConfig, draw_views, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import adamw, fit, optimizer_step, schedule
from deepwl_ros.training.networks.teacher import INPUT_SIZE, Backbone, Head

VIEWS, STEPS, BATCH = 1000, 800, 12
MASK_SIZE = (448, 384)  # four times the head's logits, as the loss wants


class Teacher:
    """Building one fits its head on the job's frames, unless the job's folder holds it already."""

    def __init__(self, job: Job) -> None:
        self._job, self._backbone, self._head = job, job.build(Backbone), job.build(Head)
        run = job.run("teacher_head", job.scaled(STEPS), network="teacher", batch_size=BATCH)
        optimiser = adamw((list(self._head.parameters()), 3e-3))
        # The backbone is slow, so it looks at each view once.
        views = cache(self._views)

        def step(index: int, rng: np.random.Generator) -> float:
            features, masks = views()
            chosen = rng.integers(len(masks), size=BATCH)
            with job.autocast():
                logits = self._head(torch.cat([features[each] for each in chosen]))
            schedule(optimiser, index, run.steps)
            return optimizer_step(optimiser, water_loss(logits, masks[chosen]))

        fit(run, self._head, [optimiser], step)

    @torch.no_grad()
    def water(self, image: Array) -> Array:
        """True where `image` shows water."""
        logits = self._head(self._features(image).float())
        return cv2.resize(np.asarray(logits[0, 0].cpu()), size_of(image)) > 0

    @torch.no_grad()
    def _features(self, image: Array) -> Tensor:
        with self._job.autocast():
            features: Tensor = self._backbone(self._job.tensor(resize(image, INPUT_SIZE)[None]))
            return features.contiguous(memory_format=torch.channels_last).to(self._job.float_type)

    def _views(self) -> tuple[list[Tensor], Array]:
        frames, features, masks = load_mixture(self._job, FRAME_SCALE), [], []
        for view in trange(self._job.scaled(VIEWS), desc="DINOv2", mininterval=2):
            rng = np.random.default_rng([self._job.seed, view, 5])
            (image,), (mask,) = draw_views(frames, 1, AugmentConfig(MASK_SIZE), rng)
            features.append(self._features(image))
            masks.append(mask)
        return features, np.stack(masks)
