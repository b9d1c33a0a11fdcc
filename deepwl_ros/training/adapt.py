"""Fine-tunes a scout on a few labelled frames of a team's own water."""

import math
from dataclasses import replace

import numpy as np

from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.errors import InputError
from deepwl_ros.labels.sites import Site
from deepwl_ros.training.export import export
from deepwl_ros.training.frames import FRAME_SCALE, load_frames
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import descend, fit, schedule
from deepwl_ros.training.readback import read_scout
from deepwl_ros.training.scouting import scout_optimiser
from deepwl_ros.training.views import Variety, draw_views, water_loss

STEPS, BATCH = 600, 8
PACE = 0.3  # of training from ImageNet
HELD_OUT_SHARE = 0.25
FEWEST_FRAMES = 4
# Ten frames seldom show a buoy or fog, and the scout must not forget them.
VARIETY = Variety(floats=0.25, weather=0.1)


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


def adapt_scout(job: Job, start: ScoutModel) -> None:
    """Write scout.onnx to the job's folder."""
    frames = load_frames(job.sites, FRAME_SCALE)
    scout = job.build(lambda: read_scout(start))
    origin = start.metadata.get("recipe", {})
    run = job.run(
        "scout",
        job.scaled(STEPS),
        network="scout",
        width=origin.get("width", 1.0),
        adapted_from=origin,
    )
    optimiser = scout_optimiser(scout, PACE)

    def step(index: int, rng: np.random.Generator) -> float:
        scout.eval()
        images, masks = draw_views(frames, BATCH, VARIETY, rng)
        schedule(optimiser, index, run.steps)
        return descend(optimiser, water_loss(scout(job.tensor(images)), masks))

    fit(run, scout, [optimiser], step)
    export(run.checkpoint, job.output / "scout.onnx")
    run.checkpoint.unlink()
