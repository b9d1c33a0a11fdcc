"""The teacher: a head on DINOv2's features, which labels frames that have no mask."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from deepwl_ros.core.imaging import Array, resize, size_of
from deepwl_ros.training.data.features import CHANNELS
from deepwl_ros.training.data.frames import TrainingFrames
from deepwl_ros.training.data.views import FEATURE_STRIDE, AugmentConfig, draw_views, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import adamw, fit, optimizer_step, schedule
from deepwl_ros.training.networks.layers import Normalise, conv_block, double
from deepwl_ros.training.networks.scout import INPUT_SIZE

STEPS, BATCH = 2000, 12


class Teacher(nn.Module):
    """DINOv2 says what things are; the pixels say where their edges lie."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(Normalise.imagenet(), conv_block(3, 16, 4, stride=4))
        self.middle = conv_block(16, 32, stride=2)
        self.meaning = nn.Sequential(
            conv_block(CHANNELS, 96, 1), conv_block(96, 64), conv_block(64, 32, relu=False)
        )
        self.merge = nn.Sequential(conv_block(32, 32), conv_block(32, 16, 1, relu=False))
        self.head = nn.Sequential(conv_block(16, 16), nn.Conv2d(16, 1, 1))

    def forward(self, pixels: Tensor, features: Tensor) -> Tensor:
        fine = self.fine(pixels)
        size = [side // FEATURE_STRIDE for side in pixels.shape[1:3]]
        meaning = self.meaning(functional.interpolate(features, size, mode="bilinear"))
        logits: Tensor = self.head(double(self.merge(double(meaning) + self.middle(fine))) + fine)
        return logits


def train_teacher(job: Job, frames: TrainingFrames, features: Sequence[Array]) -> Teacher:
    teacher = job.build(Teacher)
    run = job.run("teacher", job.scaled(STEPS), network="teacher", batch_size=BATCH)
    optimiser = adamw((list(teacher.parameters()), 4e-3))

    def step(index: int, rng: np.random.Generator) -> float:
        images, masks, seen = draw_views(frames, BATCH, AugmentConfig(band=True), rng, features)
        logits = teacher(job.tensor(images), job.tensor(seen).permute(0, 3, 1, 2))
        schedule(optimiser, index, run.steps)
        return optimizer_step(optimiser, water_loss(logits, masks))

    fit(run, teacher, [optimiser], step)
    return teacher


@torch.no_grad()
def label(job: Job, teacher: Teacher, image: Array, features: Array) -> Array:
    """A soft mask, in which 255 is certain water."""
    logits = teacher(
        job.tensor(resize(image, INPUT_SIZE)[None]), job.tensor(features[None]).float()
    )
    water = cv2.resize(np.asarray(logits[0, 0].sigmoid().cpu()), size_of(image))
    return np.asarray(255 * water + 0.5, np.uint8)
