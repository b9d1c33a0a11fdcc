"""Training of the scout: from ImageNet's weights, or from an exported one."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.training.data.loader import view_batches
from deepwl_ros.training.data.views import AugmentConfig, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import Run, fit
from deepwl_ros.training.networks.folding import fold_norms
from deepwl_ros.training.networks.scout import MOBILENET_V4, Scout
from deepwl_ros.training.networks.student import STRIDE, Student
from deepwl_ros.training.networks.teacher import BLOCK_CHANNELS, PATCH, Backbone
from deepwl_ros.training.optimisers import Muon, optimizer_step, schedule
from deepwl_ros.training.readback import read_scout

BACKBONE = MOBILENET_V4
# A waterline runs across the frame, so rows place it and columns hardly do.
VIEW_SIZE = (320, 384)
STEPS, TUNING_STEPS = 16_000, 9000
PRETRAINED_RATE, FRESH_RATE = 1e-3, 3e-3
TUNING_PACE = 0.55  # of those rates
FEATURE_WEIGHT = 0.7

Loss = Callable[[Tensor, Tensor], Tensor]  # of images and their masks


def train_scout(job: Job, distil: bool) -> None:
    shape = {"backbone": BACKBONE, "input_size": VIEW_SIZE, "batch_size": job.batch_size}
    run = job.run("scout", job.scaled(STEPS), network="student" if distil else "scout", **shape)
    if run.is_finished():
        return
    scout = job.build(lambda: Scout(BACKBONE, pretrained=not run.checkpoint.exists()))
    if not distil:
        _fit(job, run, scout, lambda images, masks: water_loss(scout(images), masks), pace=1.0)
        return
    width, height = (PATCH * side // STRIDE for side in VIEW_SIZE)
    student = job.build(lambda: Student(scout))
    teacher = job.build(lambda: Backbone((width, height)))

    def loss(images: Tensor, masks: Tensor) -> Tensor:
        logits, features = student(images)
        likeness = cosine_similarity(features, teacher(images)[:, -BLOCK_CHANNELS:])
        return water_loss(logits, masks) + FEATURE_WEIGHT * (1 - likeness.mean())

    _fit(job, run, student, loss, pace=1.0)


def tune_scout(
    job: Job, start: ScoutModel, steps: int = TUNING_STEPS, pace: float = TUNING_PACE
) -> Run:
    origin, (width, height) = start.metadata.get("recipe", {}), start.input_size
    shape = {name: origin[name] for name in ("backbone", "width") if name in origin}
    shape |= {"input_size": start.input_size, "batch_size": job.batch_size}
    run = job.run("scout", job.scaled(steps), network="scout", **shape, adapted_from=origin)
    if not run.is_finished():
        scout = job.build(lambda: read_scout(start))
        # Generic edges and colours, and a third of the training time.
        scout.early.requires_grad_(False)
        fold_norms(scout, job.tensor(np.zeros((1, height, width, 3), np.uint8)))
        _fit(job, run, scout, lambda images, masks: water_loss(scout(images), masks), pace)
    return run


def _fit(job: Job, run: Run, network: nn.Module, loss: Loss, pace: float) -> None:
    pretrained: list[nn.Parameter] = []
    fresh: list[nn.Parameter] = []
    for name, values in network.named_parameters():
        (pretrained if "early." in name or "stages." in name else fresh).append(values)
    optimiser = Muon((pretrained, PRETRAINED_RATE), (fresh, FRESH_RATE))
    steps_left = range(run.steps_done(), run.steps)
    batches = view_batches(job, steps_left, AugmentConfig(run.recipe["input_size"]))

    def step(index: int, _: np.random.Generator) -> float:
        with job.autocast():
            value = loss(*next(batches))
        schedule(optimiser, index, run.steps, pace)
        return optimizer_step(optimiser, value)

    fit(run, network, [optimiser], step)
