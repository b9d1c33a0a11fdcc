"""Fine-tunes both models on a few labelled frames of a team's own water."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.training.data.frames import FRAME_SCALE, load_frames
from deepwl_ros.training.data.views import AugmentConfig, draw_views, water_loss
from deepwl_ros.training.export import export
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import fit, optimizer_step, schedule
from deepwl_ros.training.metadata import copy_with_metadata
from deepwl_ros.training.readback import read_refiner, read_scout
from deepwl_ros.training.recipes.refiner import RefinerConfig, teach_refiner
from deepwl_ros.training.recipes.scouting import scout_optimiser

STEPS, BATCH = 200, 8  # more only learn the labels' noise
PACE = 0.3  # of training from ImageNet
REFINER_STEPS = 400
REFINER_COURSE = RefinerConfig(views=100, rate=5e-4, misled=(0.1, 0.0), fixed_norms=True)
HELD_OUT_SHARE = 0.25
FEWEST_FRAMES = 4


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
    for frame in (frame for site in checking for frame in site):
        if hash(frame.image.tobytes()) in learnt:
            raise InputError(f"{frame.name} is both learnt from and checked on; remove one copy")


def adapt(job: Job, start: Detector) -> None:
    """Write both models to the job's folder."""
    scout, refiner = (job.output / f"{name}.onnx" for name in ("scout", "wldetectnet_guided"))
    network, own = job.build(lambda: read_refiner(start.model)), start.model.metadata
    _adapt_scout(job, start.scout, scout)
    # WLdetectNet must learn the site's line too, or it would pull the scout's back.
    run = job.run(refiner.stem, job.scaled(REFINER_STEPS))
    run = replace(run, recipe={**own["recipe"], **run.recipe, "adapted_from": own["recipe"]})
    teach_refiner(job, run, network, [scout], REFINER_COURSE)
    export(run.checkpoint, refiner)
    copy_with_metadata(
        refiner, refiner, own | {"recipe": run.whole_recipe, "steps_done": run.steps}
    )
    run.checkpoint.unlink()


def _adapt_scout(job: Job, start: ScoutModel, target: Path) -> None:
    frames = load_frames(job.sites, FRAME_SCALE)
    scout = job.build(lambda: read_scout(start))
    origin = start.metadata.get("recipe", {})
    run = job.run(
        "scout",
        job.scaled(STEPS),
        network="scout",
        width=origin.get("width", 1.0),
        input_size=start.input_size,
        adapted_from=origin,
    )
    # Ten frames seldom show a buoy or fog, and the scout must not forget them.
    variety = AugmentConfig(start.input_size, floats=0.25, weather=0.1)
    optimiser = scout_optimiser(scout, PACE)

    def step(index: int, rng: np.random.Generator) -> float:
        scout.eval()
        images, masks = draw_views(frames, BATCH, variety, rng)
        schedule(optimiser, index, run.steps)
        return optimizer_step(optimiser, water_loss(scout(job.tensor(images)), masks))

    fit(run, scout, [optimiser], step)
    export(run.checkpoint, target)
    run.checkpoint.unlink()
