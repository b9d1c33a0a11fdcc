"""Training of the scout: from ImageNet's weights by way of a wide one, or from an exported one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.training.checkpoint import load_checkpoint
from deepwl_ros.training.data.frames import FRAME_SCALE, TrainingFrames, load_mixture
from deepwl_ros.training.data.views import AugmentConfig, draw_views, water_loss
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import Run, adamw, fit, optimizer_step, schedule
from deepwl_ros.training.networks.folding import fold_norms
from deepwl_ros.training.networks.pruning import prune
from deepwl_ros.training.networks.scout import Scout
from deepwl_ros.training.readback import read_scout

WIDTH = 0.4
# A waterline runs across the frame, so rows place it and columns hardly do.
TALL_SIZE = (320, 384)
WIDE_STEPS, PRUNED_STEPS, TUNING_STEPS, BATCH = 16_000, 16_000, 9000, 8
PRUNING_BATCHES = 24
TUNING_PACE = 0.8  # of the learning rates for ImageNet's weights
BANDED_SHARE = 0.5  # of the steps, which come first and see only the rows about the line


def train_scout(job: Job) -> None:
    """A scout of full width learns first, and is then pruned and learns again."""
    steps = job.scaled(PRUNED_STEPS)
    run = job.run("scout", steps, network="scout", width=WIDTH, input_size=TALL_SIZE)
    if run.is_finished():
        return
    frames = load_mixture(job, FRAME_SCALE)
    scout = job.build(Scout)
    scout.load_state_dict(load_checkpoint(_train_wide_scout(job, frames))["network"])
    rng = np.random.default_rng(job.seed)
    batches = range(job.scaled(PRUNING_BATCHES))
    views = (draw_views(frames, BATCH, AugmentConfig(), rng)[0] for _ in batches)
    prune(scout, WIDTH, [job.tensor(images) for images in views])
    fit_scout(job, run, job.build(lambda: scout), frames, AugmentConfig(TALL_SIZE), pace=0.7)


def _train_wide_scout(job: Job, frames: TrainingFrames) -> Path:
    run = job.run("scout_wide", job.scaled(WIDE_STEPS), network="scout")
    scout = job.build(lambda: Scout(pretrained=not run.checkpoint.exists()))
    fit_scout(job, run, scout, frames, AugmentConfig(), pace=1.0)
    return run.checkpoint


def tune_scout(
    job: Job,
    start: ScoutModel,
    steps: int = TUNING_STEPS,
    pace: float = TUNING_PACE,
    banded_share: float = BANDED_SHARE,
) -> Run:
    origin, (width, height) = start.metadata.get("recipe", {}), start.input_size
    shape = {"width": origin.get("width", 1.0), "input_size": start.input_size}
    run = job.run("scout", job.scaled(steps), network="scout", **shape, adapted_from=origin)
    if not run.is_finished():
        scout = job.build(lambda: read_scout(start))
        fold_norms(scout, job.tensor(np.zeros((1, height, width, 3), np.uint8)))
        frames = load_mixture(job, FRAME_SCALE)
        fit_scout(job, run, scout, frames, AugmentConfig(start.input_size), pace, banded_share)
    return run


def fit_scout(
    job: Job,
    run: Run,
    scout: Scout,
    frames: TrainingFrames,
    config: AugmentConfig,
    pace: float,
    banded_share: float = BANDED_SHARE,
) -> None:
    # The pretrained stages move more slowly than the layers that start from nothing.
    fresh = [values for name, values in scout.named_parameters() if not name.startswith("stages")]
    optimiser = adamw((list(scout.stages.parameters()), 7e-4), (fresh, 2e-3))

    def step(index: int, rng: np.random.Generator) -> float:
        banded = index < banded_share * run.steps
        images, masks = draw_views(frames, BATCH, replace(config, band=banded), rng)
        with job.autocast():
            logits = scout(job.tensor(images))
        schedule(optimiser, index, run.steps, pace)
        return optimizer_step(optimiser, water_loss(logits, masks))

    fit(run, scout, [optimiser], step)
