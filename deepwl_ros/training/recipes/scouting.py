"""The first scout: full width, from ImageNet's weights and the masks alone."""

from pathlib import Path

import numpy as np
import torch

from deepwl_ros.training.data.frames import TrainingFrames
from deepwl_ros.training.data.views import AugmentConfig, draw_views, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import adamw, fit, optimizer_step, schedule
from deepwl_ros.training.networks.scout import Scout

STEPS, BATCH = 11_000, 12


def scout_optimiser(scout: Scout, pace: float, *others: torch.nn.Module) -> torch.optim.Optimizer:
    """The pretrained stages move more slowly than the layers that start from nothing."""
    fresh = [p for name, p in scout.named_parameters() if not name.startswith("stages")]
    fresh += [p for other in others for p in other.parameters()]
    return adamw((list(scout.stages.parameters()), 7e-4 * pace), (fresh, 2e-3 * pace))


def train_wide_scout(job: Job, frames: TrainingFrames) -> Path:
    run = job.run("scout_wide", job.scaled(STEPS), network="scout", batch_size=BATCH)
    scout = job.build(lambda: Scout(pretrained=not run.checkpoint.exists()))
    optimiser = scout_optimiser(scout, 1.0)

    def step(index: int, rng: np.random.Generator) -> float:
        early, late = index < 0.7 * run.steps, index >= 0.78 * run.steps
        # Drawn things come late, so that what the scout knows of water comes from real frames.
        variety = AugmentConfig(band=early, strips=0.25 * early, floats=0.3 * late)
        images, masks = draw_views(frames, BATCH, variety, rng)
        schedule(optimiser, index, run.steps)
        return optimizer_step(optimiser, water_loss(scout(job.tensor(images)), masks))

    fit(run, scout, [optimiser], step)
    return run.checkpoint
