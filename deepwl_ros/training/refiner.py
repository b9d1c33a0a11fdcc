"""Training of the guided search's WLdetectNet, on the peepholes that the scout leads it to."""

from dataclasses import replace

import cv2
import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from tqdm import trange

from deepwl_ros.detection.guided import SURE_LOGIT, evidence_from, stations
from deepwl_ros.detection.imaging import Array, distance_to, resize, shore, size_of
from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.detection.peepholes import CELL, PATCH, WLpeephole, cut
from deepwl_ros.errors import InputError
from deepwl_ros.sources.grain import grain
from deepwl_ros.training.augment import random_light, random_view
from deepwl_ros.training.compact import CompactRefiner
from deepwl_ros.training.frames import TrainingFrames, load_frames
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import adamw, descend, fit, schedule
from deepwl_ros.training.patches import crosses

PEEPHOLE = WLpeephole(128, 64, 48)
FIELD_CELLS = PATCH // CELL // 2
NEAR = 10.0  # reference pixels: the paper's tolerance
VIEWS, PEEPHOLES_IN_A_VIEW = 4000, 32
STEPS, BATCH = 8000, 64
SHIFTED_SHARE, FALSE_SHARE = 0.35, 0.15
SHIFT = 13.0  # its standard deviation, in reference pixels


def _mislead(evidence: Array, rng: np.random.Generator) -> Array:
    """The scout knows its training frames too well. Add the mistakes that it makes elsewhere."""
    size, kind = size_of(evidence), rng.random()
    if kind < SHIFTED_SHARE:
        reach = PEEPHOLE.on_canvas(SHIFT) / CELL
        grid = np.indices(evidence.shape, np.float32)[::-1]
        x, y = (np.asarray(axis + reach * grain(rng, size, (5, 3)), np.float32) for axis in grid)
        moved = cv2.remap(evidence, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(moved * rng.uniform(0.5, 1.0), np.float32)
    if kind < SHIFTED_SHARE + FALSE_SHARE:
        blots = grain(rng, size, (int(rng.integers(2, 10)), int(rng.integers(5, 10))))
        return np.asarray(
            evidence * np.clip((1.2 - blots) * rng.uniform(1, 4), -0.8, 1), np.float32
        )
    return evidence


def _lesson(frames: TrainingFrames, scout: ScoutModel, rng: np.random.Generator) -> list[Array]:
    """Patches, evidence, water and nearness for the peepholes of one random view."""
    image, mask = frames.draw(rng)
    canvas, mask = random_view(image, mask, PEEPHOLE.canvas_size(image), rng)
    canvas = random_light(canvas, rng)
    evidence = _mislead(evidence_from(scout.water_logits(canvas), canvas), rng)
    cells = rng.permutation(stations(evidence, PEEPHOLE))[:PEEPHOLES_IN_A_VIEW]
    near = distance_to(shore(mask > 127)) <= PEEPHOLE.on_canvas(NEAR)
    truths = (
        resize(truth, size_of(evidence)) for truth in (mask, near.view(np.uint8) * np.uint8(255))
    )
    return [
        cut(canvas, cells * CELL, PATCH),
        cut(evidence, cells, PATCH // CELL),
        *(cut(truth, cells, FIELD_CELLS) for truth in truths),
    ]


def _lessons(job: Job, scout: ScoutModel) -> list[Array]:
    frames = load_frames(job.sites, PEEPHOLE.on_canvas(1.0))
    views = trange(job.scaled(VIEWS), desc="scouting", mininterval=2)
    lessons = [_lesson(frames, scout, np.random.default_rng([job.seed, view, 4])) for view in views]
    if not any(len(lesson[0]) for lesson in lessons):
        raise InputError("the scout finds no line to learn from; train it with a greater --length")
    return [np.concatenate(part) for part in zip(*lessons, strict=True)]


def train_refiner(job: Job, scout: ScoutModel) -> None:
    job = replace(
        job,
        observing_field=int(PEEPHOLE.observing_field),
        recognizing_field=int(PEEPHOLE.recognizing_field),
    )
    network = job.build(CompactRefiner)
    run = job.run("wldetectnet_guided", job.scaled(STEPS), network="refiner", **job.fields)
    optimiser = adamw((list(network.parameters()), 4e-3))
    lessons = _lessons(job, scout)

    def step(index: int, rng: np.random.Generator) -> float:
        chosen = rng.integers(len(lessons[0]), size=BATCH)
        batch = [part[chosen] for part in lessons]
        for part in batch:
            part[: BATCH // 2] = part[: BATCH // 2, :, ::-1]
        patches, evidence, water, near = (job.tensor(part) for part in batch)
        crossing = job.tensor(crosses(batch[2], FIELD_CELLS)).float()
        # A scout is less sure of new water than of the water it was trained on.
        doubt = job.tensor(rng.uniform(0.6, 1.2, (BATCH, 1, 1)).astype(np.float32))
        said = network(patches, (evidence * doubt).clamp(-SURE_LOGIT, SURE_LOGIT))
        loss = (
            0.1 * cross_entropy(said[0], crossing)
            + 2 * cross_entropy(said[1], water / 255)
            + cross_entropy(said[2], near / 255, crossing[:, None, None])
        )
        schedule(optimiser, index, run.steps)
        return descend(optimiser, loss)

    fit(run, network, [optimiser], step)
