"""The scout that runs on the boat: the wide one pruned, then taught by masks and by DINOv2."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from deepwl_ros.core.imaging import Array
from deepwl_ros.training.checkpoint import load_checkpoint
from deepwl_ros.training.data.features import CHANNELS, FeatureCache
from deepwl_ros.training.data.frames import FRAME_SCALE, load_frames
from deepwl_ros.training.data.views import AugmentConfig, draw_views, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import fit, optimizer_step, schedule
from deepwl_ros.training.networks.layers import double
from deepwl_ros.training.networks.pruning import prune
from deepwl_ros.training.networks.scout import INPUT_SIZE, Scout
from deepwl_ros.training.recipes.scouting import scout_optimiser, train_wide_scout
from deepwl_ros.training.recipes.teacher import label, train_teacher

WIDTH = 0.4
# A waterline runs across the frame, so rows place it and columns hardly do. The scout recovers from
# pruning at the cheaper size, and then gets used to the tall one.
TALL_SIZE = (320, 384)
STEPS, TALL_STEPS, BATCH = 8000, 3000, 12
PRUNING_BATCHES = 24
FEATURE_WEIGHT = 0.25
UNLABELLED_SHARE = 0.04


class Student(nn.Module):
    """A scout, and the layers with which it guesses DINOv2's features. Those are not exported."""

    def __init__(self, scout: Scout) -> None:
        super().__init__()
        self.scout = scout
        self.guess = nn.ModuleList([nn.Conv2d(112, CHANNELS, 1), nn.Conv2d(160, CHANNELS, 1)])
        for layer in self.guess:
            nn.init.zeros_(layer.get_parameter("weight"))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        levels = self.scout.encode(pixels)
        guess = self.guess[0](levels[2]) + double(self.guess[1](levels[3]))
        return self.scout.decode(levels), guess


def train_scout(job: Job, unlabelled: Sequence[Array]) -> None:
    flat_steps, tall_steps = job.scaled(STEPS), job.scaled(TALL_STEPS)
    run = job.run(
        "scout",
        flat_steps + tall_steps,
        network="student",
        width=WIDTH,
        input_size=TALL_SIZE,
        batch_size=BATCH,
        unlabelled=len(unlabelled),
    )
    if run.is_finished():
        return
    frames = load_frames(job.sites, FRAME_SCALE)
    wide = train_wide_scout(job, frames)
    features = FeatureCache(job).maps([*frames.images, *unlabelled])
    if unlabelled:
        teacher = train_teacher(job, frames, features)
        seen = zip(unlabelled, features[len(frames.images) :], strict=True)
        masks = [label(job, teacher, *each) for each in seen]
        frames = frames.joined_by(unlabelled, masks, UNLABELLED_SHARE)

    student = job.build(lambda: Student(Scout()))
    student.scout.load_state_dict(load_checkpoint(wide)["network"])
    rng = np.random.default_rng(job.seed)
    views = (
        draw_views(frames, 8, AugmentConfig(), rng)[0] for _ in range(job.scaled(PRUNING_BATCHES))
    )
    prune(student.scout, WIDTH, [job.tensor(images) for images in views])
    student = job.build(lambda: student)
    optimiser = scout_optimiser(student.scout, 0.7, student.guess)

    def step(index: int, rng: np.random.Generator) -> float:
        if index < flat_steps:
            size, early = INPUT_SIZE, index < 0.6 * flat_steps
            schedule(optimiser, index, flat_steps)
        else:
            size, early = TALL_SIZE, index - flat_steps < 0.5 * tall_steps
            schedule(optimiser, index - flat_steps, tall_steps, pace=0.5)
        variety = AugmentConfig(size, band=early, strips=0.25 * early, floats=0.25, weather=0.12)
        images, masks, targets = draw_views(frames, BATCH, variety, rng, features)
        logits, guess = student(job.tensor(images))
        unlikeness = functional.mse_loss(guess, job.tensor(targets).permute(0, 3, 1, 2))
        return optimizer_step(optimiser, water_loss(logits, masks) + FEATURE_WEIGHT * unlikeness)

    fit(run, student, [optimiser], step)
