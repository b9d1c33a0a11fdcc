"""Training of the guided search's WLdetectNet, on the peepholes that the scout leads it to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from tqdm import trange

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, distance_to, resize, shore, shrink, size_of
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.guided import SURE_LOGIT, evidence_from, stations
from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.detection.peepholes import CELL, PATCH, WLpeephole, cut
from deepwl_ros.tools.scenes.grain import grain
from deepwl_ros.training.data.augment import random_crop, random_light, random_weather
from deepwl_ros.training.data.frames import TrainingFrames, load_frames
from deepwl_ros.training.data.patches import crosses
from deepwl_ros.training.data.synthetic_obstacles import add_floats
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import Run, adamw, fit, optimizer_step, schedule
from deepwl_ros.training.networks.compact import CompactRefiner

PEEPHOLE = WLpeephole(128, 64, 48)
FIELD_CELLS = PATCH // CELL // 2
NEAR = 10.0  # reference pixels: the paper's tolerance
PEEPHOLES_IN_A_VIEW = 24
STEPS, BATCH = 48_000, 64
SHIFT = 13.0  # the standard deviation of a misplaced line, in reference pixels


@dataclass(frozen=True)
class RefinerConfig:
    views: int = 3000  # in each round
    rate: float = 4e-3
    # The share of misled peepholes falls from the first to the second. Misled, WLdetectNet learns
    # to read the pixels; on the scout's true evidence it then learns how far to trust them.
    misled: tuple[float, float] = (0.7, 0.05)
    fixed_norms: bool = False


def _mislead(evidence: Array, rng: np.random.Generator) -> Array:
    """Move the line, or add false ones."""
    size = size_of(evidence)
    if rng.random() < 0.75:
        reach = PEEPHOLE.on_canvas(SHIFT) / CELL
        grid = np.indices(evidence.shape, np.float32)[::-1]
        x, y = (np.asarray(axis + reach * grain(rng, size, (5, 3)), np.float32) for axis in grid)
        moved = cv2.remap(evidence, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(moved * rng.uniform(0.3, 0.9), np.float32)
    blots = grain(rng, size, (int(rng.integers(2, 10)), int(rng.integers(5, 10))))
    return np.asarray(evidence * np.clip((1.2 - blots) * rng.uniform(1, 4), -0.8, 1), np.float32)


def _lesson(frames: TrainingFrames, scout: ScoutModel, rng: np.random.Generator) -> list[Array]:
    """For the peepholes of one random view: patch, evidence, water, nearness, and if misled."""
    image, mask = frames.draw(rng)
    place = random_crop(mask, rng)
    canvas, mask = (place.view(each, PEEPHOLE.canvas_size(image)) for each in (image, mask))
    if rng.random() < 0.4:
        add_floats(canvas, mask, rng)
    canvas = random_weather(random_light(canvas, rng), mask, 0.2, rng)
    # The scout knows its training frames too well. On a poorer copy it errs as it does elsewhere.
    poorer = shrink(random_light(canvas, rng), rng.uniform(0.18, 0.5))
    honest = evidence_from(scout.water_logits(poorer), canvas)
    near = distance_to(shore(mask > 127)) <= PEEPHOLE.on_canvas(NEAR)
    truths = [resize(each, size_of(honest)) for each in (mask, near.view(np.uint8) * np.uint8(255))]
    parts = []
    for evidence in (honest, _mislead(honest, rng)):
        cells = rng.permutation(stations(evidence, PEEPHOLE))[:PEEPHOLES_IN_A_VIEW]
        parts.append(
            [
                cut(canvas, cells * CELL, PATCH),
                cut(evidence, cells, PATCH // CELL).astype(np.float16),
                *(cut(truth, cells, FIELD_CELLS) for truth in truths),
                np.full(len(cells), evidence is not honest),
            ]
        )
    return _joined(parts)


def _joined(lessons: list[list[Array]]) -> list[Array]:
    return [np.concatenate(part) for part in zip(*lessons, strict=True)]


def _lessons(job: Job, scout_path: Path, number: int, count: int) -> list[Array]:
    scout = ScoutModel(Settings(scout_model=str(scout_path), threads=1))
    frames = load_frames(job.sites, PEEPHOLE.on_canvas(1.0))
    views = trange(job.scaled(count), desc="scouting", mininterval=2)
    lessons = _joined(
        [
            _lesson(frames, scout, np.random.default_rng([job.seed, view, 4, number]))
            for view in views
        ]
    )
    if len(np.unique(lessons[-1])) < 2:
        raise InputError("the scout finds no line to learn from; train it with a greater --length")
    return lessons


def train_refiner(job: Job, scouts: Sequence[Path]) -> None:
    """In one round for each of `scouts`, on fresh views. The last is the one that it will serve."""
    fields = {
        "observing_field": int(PEEPHOLE.observing_field),
        "recognizing_field": int(PEEPHOLE.recognizing_field),
    }
    run = job.run("wldetectnet_guided", job.scaled(STEPS), network="refiner", fine=True, **fields)
    teach_refiner(job, run, job.build(lambda: CompactRefiner(fine=True)), scouts, RefinerConfig())


def teach_refiner(
    job: Job, run: Run, network: CompactRefiner, scouts: Sequence[Path], course: RefinerConfig
) -> None:
    optimiser = adamw((list(network.parameters()), course.rate))
    rounds: dict[int, tuple[list[Array], Array, Array]] = {}

    def step(index: int, rng: np.random.Generator) -> float:
        number = index * len(scouts) // run.steps
        if number not in rounds:
            rounds.clear()
            *parts, is_misled = _lessons(job, scouts[number], number, course.views)
            rounds[number] = parts, np.flatnonzero(is_misled), np.flatnonzero(~is_misled)
        lessons, misled, honest = rounds[number]
        network.train(not course.fixed_norms)
        share = np.interp(index, [0, run.steps], course.misled)
        chosen = np.where(
            rng.random(BATCH) < share, rng.choice(misled, BATCH), rng.choice(honest, BATCH)
        )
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
            + 3 * cross_entropy(said[1], water / 255)
            + cross_entropy(said[2], near / 255, crossing[:, None, None])
        )
        schedule(optimiser, index, run.steps)
        return optimizer_step(optimiser, loss)

    fit(run, network, [optimiser], step)
