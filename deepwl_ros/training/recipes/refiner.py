"""Training of the guided search's WLdetectNet."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from tqdm import tqdm

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.guided import SURE_LOGIT
from deepwl_ros.detection.model import ScoutModel, WLdetectNetModel
from deepwl_ros.training.data.frames import load_mixture
from deepwl_ros.training.data.loader import drawn_ahead
from deepwl_ros.training.data.patches import crosses
from deepwl_ros.training.data.peepholes import FIELD_CELLS, PEEPHOLE, Examples, draw_examples
from deepwl_ros.training.export import probe_peepholes
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import Run, fit
from deepwl_ros.training.networks.compact import CompactRefiner
from deepwl_ros.training.networks.folding import fold_norms
from deepwl_ros.training.optimisers import Muon, optimizer_step, schedule
from deepwl_ros.training.readback import read_refiner

PEEPHOLES_FOR_A_VIEW = 8  # in a step, for each view of the job's batch size


@dataclass(frozen=True)
class RefinerConfig:
    steps: int = 48_000
    rounds: int = 3  # each on fresh views
    views: int = 3000  # in each round
    rate: float = 4e-3
    # The share of misled peepholes falls from the first to the second. Misled, WLdetectNet learns
    # to read the pixels; on the scout's true evidence it then learns how far to trust them.
    misled: tuple[float, float] = (0.7, 0.05)


TUNING = RefinerConfig(steps=16_000, rounds=2, rate=1.5e-3, misled=(0.35, 0.05))


def train_refiner(job: Job, scout: Path) -> None:
    config = RefinerConfig()
    fields = {
        "observing_field": int(PEEPHOLE.observing_field),
        "recognizing_field": int(PEEPHOLE.recognizing_field),
    }
    steps = job.scaled(config.steps)
    run = job.run(
        "wldetectnet_guided",
        steps,
        network="refiner",
        fine=True,
        batch_size=job.batch_size,
        **fields,
    )
    _fit_refiner(job, run, job.build(lambda: CompactRefiner(fine=True)), scout, config)


def tune_refiner(
    job: Job, start: WLdetectNetModel, scout: Path, config: RefinerConfig = TUNING
) -> Run:
    origin = start.metadata.get("recipe", {})
    run = job.run(
        "wldetectnet_guided",
        job.scaled(config.steps),
        network="refiner",
        fine=origin.get("fine", False),
        observing_field=start.observing_field,
        recognizing_field=start.recognizing_field,
        batch_size=job.batch_size,
        adapted_from=origin,
    )
    network = job.build(lambda: read_refiner(start))
    fold_norms(network, *map(job.tensor, probe_peepholes(evidence=True).values()))
    _fit_refiner(job, run, network, scout, config)
    return run


def _fit_refiner(
    job: Job, run: Run, network: CompactRefiner, scout: Path, config: RefinerConfig
) -> None:
    optimiser = Muon((list(network.parameters()), config.rate))
    examples_of = lru_cache(1)(lambda number: _collect(job, scout, number, config.views))

    def step(index: int, rng: np.random.Generator) -> float:
        examples = examples_of(index * config.rounds // run.steps)
        misled_share = float(np.interp(index, [0, run.steps], config.misled))
        count = PEEPHOLES_FOR_A_VIEW * job.batch_size
        batch = examples.batch(_choose_rows(examples, count, misled_share, rng))
        schedule(optimiser, index, run.steps)
        return optimizer_step(optimiser, _loss(job, network, batch, rng))

    fit(run, network, [optimiser], step)


def _collect(job: Job, scout_path: Path, round_number: int, views: int) -> Examples:
    scout = ScoutModel(Settings(scout_model=str(scout_path), threads=1))
    frames, count = load_mixture(job, PEEPHOLE.on_canvas(1.0)), job.scaled(views)

    def draw(view: int) -> Examples:
        rng = np.random.default_rng([job.seed, view, 4, round_number])
        return draw_examples(frames, scout, rng)

    drawn = drawn_ahead(job, draw, range(count))
    examples = Examples.joined(list(tqdm(drawn, "scouting", count, mininterval=2)))
    if examples.misled.all() or not examples.misled.any():
        raise InputError("the scout finds no line to learn from; train it with a greater --length")
    return examples


def _choose_rows(
    examples: Examples, count: int, misled_share: float, rng: np.random.Generator
) -> Array:
    misled, honest = (
        rng.choice(np.flatnonzero(examples.misled == kind), count) for kind in (True, False)
    )
    return np.where(rng.random(count) < misled_share, misled, honest)


def _loss(job: Job, network: CompactRefiner, batch: Examples, rng: np.random.Generator) -> Tensor:
    # A scout is less sure of new water than of the water it was trained on.
    doubt = rng.uniform(0.6, 1.2, (len(batch.patches), 1, 1)).astype(np.float32)
    evidence = job.tensor((batch.evidence * doubt).clip(-SURE_LOGIT, SURE_LOGIT))
    with job.autocast():
        outputs = network(job.tensor(batch.patches), evidence)
    crossing, water, nearness = (logits.float() for logits in outputs)
    is_crossed = job.tensor(crosses(batch.water, FIELD_CELLS)).float()
    return (
        0.1 * cross_entropy(crossing, is_crossed)
        + 3 * cross_entropy(water, job.tensor(batch.water) / 255)
        + cross_entropy(nearness, job.tensor(batch.near_line) / 255, is_crossed[:, None, None])
    )
