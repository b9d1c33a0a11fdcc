"""Fine-tunes both models on frames of a team's own water."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.labels.sites import Site, find_sites
from deepwl_ros.training.checkpoint import load_checkpoint, save_checkpoint
from deepwl_ros.training.export import export
from deepwl_ros.training.job import Job
from deepwl_ros.training.metadata import copy_with_metadata
from deepwl_ros.training.readback import read_refiner, read_scout
from deepwl_ros.training.recipes.labelling import write_site
from deepwl_ros.training.recipes.refiner import RefinerConfig, tune_refiner
from deepwl_ros.training.recipes.scouting import tune_scout

STEPS = 300  # more only learn the labels' noise
PACE = 0.3  # of training from ImageNet
REFINER_CONFIG = RefinerConfig(steps=400, rounds=1, views=100, rate=5e-4, misled=(0.1, 0.0))
# A blend is the fraction of the way from the old weights to the tuned ones. The farther they go,
# the more buoys are forgotten, so they go far only where the teacher has much to correct.
OVERRULED, BLENDS = (0.0, 0.02), (0.1, 0.65)
CORRECTED_BLEND = 0.5  # at least, where a person has corrected frames
HELD_OUT_SHARE = 0.25
FEWEST_FRAMES = 4
CORRECTED_WEIGHT = 3  # a corrected frame is drawn as often as this many of the teacher's


def hold_out(sites: list[Site]) -> tuple[list[Site], list[Site]]:
    """Frames to learn from and to check on. Those are a site's last, so they are apart in time."""
    learning, checking = [], []
    for site in sites:
        if len(site) < FEWEST_FRAMES:
            raise InputError(
                f"{site.name} has {len(site)} labelled frame(s); label {FEWEST_FRAMES} or more, "
                "so that some can be held out, or give --check"
            )
        kept = len(site) - math.ceil(HELD_OUT_SHARE * len(site))
        learning.append(replace(site, pairs=site.pairs[:kept]))
        checking.append(replace(site, pairs=site.pairs[kept:]))
    return learning, checking


def refuse_shared_frames(learning: list[Site], checking: list[Site]) -> None:
    """A score on a frame that was learnt from would flatter the new model."""
    learnt = {hash(image.tobytes()) for site in learning for _, image in site.pictures()}
    for name, image in (picture for site in checking for picture in site.pictures()):
        if hash(image.tobytes()) in learnt:
            raise InputError(f"{name} is both learnt from and checked on; remove one copy")


def with_lessons(job: Job, lessons: list[tuple[Array, Array]], folder: Path) -> Job:
    """The job with the teacher's frames as well, which are stored in `folder`."""
    write_site(folder / "model_labelled", lessons)
    (taught,) = find_sites(folder / "model_labelled")
    share = len(taught) / (len(taught) + CORRECTED_WEIGHT * sum(map(len, job.sites)))
    return replace(job, sites=[*job.sites, taught], shares={taught.name: share})


def blend_for(overruled: float, has_corrections: bool) -> float:
    return max(float(np.interp(overruled, OVERRULED, BLENDS)), CORRECTED_BLEND * has_corrections)


def adapt(job: Job, start: Detector, blend: float) -> None:
    """Write both models to the job's folder."""
    scout, refiner = (job.output / f"{name}.onnx" for name in ("scout", "wldetectnet_guided"))
    old_scout, old_refiner = read_scout(start.scout), read_refiner(start.model)
    _export_blend(old_scout, tune_scout(job, start.scout, STEPS, PACE).checkpoint, blend, scout)
    # WLdetectNet must learn the site's line too, or it would pull the scout's back.
    run = tune_refiner(job, start.model, scout, REFINER_CONFIG)
    _export_blend(old_refiner, run.checkpoint, blend, refiner)
    history = {"recipe": run.whole_recipe, "steps_done": run.steps}
    copy_with_metadata(refiner, refiner, start.model.metadata | history)


def _export_blend(old: nn.Module, checkpoint: Path, blend: float, output: Path) -> None:
    """The checkpoint is used up."""
    tuned = load_checkpoint(checkpoint)
    for name, weights in old.named_parameters():
        tuned["network"][name] = weights.detach().lerp(tuned["network"][name], blend)
    save_checkpoint(checkpoint, tuned)
    export(checkpoint, output)
    checkpoint.unlink()
