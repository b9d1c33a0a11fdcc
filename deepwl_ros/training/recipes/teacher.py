"""Fits the teacher's head, and labels frames with the one that ships."""

import numpy as np
import torch
from tqdm import tqdm

from deepwl_ros.core.imaging import Array, resize
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.model import SHIPPED_MODELS, open_session
from deepwl_ros.tools.second_opinion import water_of
from deepwl_ros.training.data.loader import view_batches
from deepwl_ros.training.data.views import AugmentConfig, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import fit
from deepwl_ros.training.networks.teacher import INPUT_SIZE, Backbone, Head
from deepwl_ros.training.optimisers import adamw, optimizer_step, schedule

STEPS, VIEWS = 2400, 2400
DROPOUT = 0.1  # of the features, as each view is met many times
VIEW_SIZE = (448, 384)  # four times the head's logits, as the loss wants


def train_teacher(job: Job) -> None:
    run = job.run("teacher_head", job.scaled(STEPS), network="teacher", batch_size=job.batch_size)
    if run.is_finished():
        return
    backbone, head = job.build(Backbone), job.build(Head)
    optimiser = adamw((list(head.parameters()), 3e-3))
    # The frozen backbone is nearly all of the cost, so it sees each view only once.
    count = job.scaled(VIEWS // job.batch_size)
    batches = tqdm(view_batches(job, range(count), AugmentConfig(VIEW_SIZE)), "features", count)
    with job.autocast():
        views = [
            view
            for images, masks in batches
            for view in zip(backbone(images).half(), masks, strict=True)
        ]

    def step(index: int, rng: np.random.Generator) -> float:
        chosen = [views[number] for number in rng.integers(len(views), size=job.batch_size)]
        features, masks = (torch.stack(part) for part in zip(*chosen, strict=True))
        kept = job.tensor(rng.random((*features.shape[:2], 1, 1)) > DROPOUT)
        with job.autocast():
            logits = head(features.float() * kept / (1 - DROPOUT))
        schedule(optimiser, index, run.steps)
        return optimizer_step(optimiser, water_loss(logits, masks))

    fit(run, head, [optimiser], step)


class Teacher:
    """Building one downloads its backbone, the first time."""

    def __init__(self, device: str = "cpu") -> None:
        self._device, self._backbone = device, Backbone().to(device)
        self._head = open_session(str(SHIPPED_MODELS / "teacher_head.onnx"), Settings())

    def water(self, image: Array) -> Array:
        """True where `image` shows water."""
        pixels = torch.as_tensor(resize(image, INPUT_SIZE)[None], device=self._device)
        (logits,) = self._head.run(None, {"features": self._backbone(pixels).cpu().numpy()})
        return water_of(logits[0, 0], image)
