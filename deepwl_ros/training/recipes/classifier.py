"""Training of RGB-only WLdetectNets: our recipe, and the paper's two stages (its section 2.3)."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from deepwl_ros.core.imaging import Array
from deepwl_ros.training.data.patches import PatchCutter
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import fit
from deepwl_ros.training.networks.classifiers import NETWORKS
from deepwl_ros.training.optimisers import adamw, schedule
from deepwl_ros.training.recipes.generator import generate, train_generator

# Table I keeps 200 MB of activations for each patch, so its batches go through in parts.
PATCHES_AT_ONCE = {"compact": 256, "table1": 6}

STEPS = 8000
POSITIVES, NEGATIVES = 32, 96  # in each batch

PAPER_BATCH = 60


def _learn(
    job: Job, network: nn.Module, optimiser: torch.optim.Optimizer, patches: Array, labels: Array
) -> float:
    """One step on Equation 1, divided by the batch size."""
    optimiser.zero_grad()
    total, at_once = 0.0, PATCHES_AT_ONCE[job.network]
    for pixels, truth in zip(
        torch.split(job.tensor(patches), at_once),
        torch.split(job.tensor(labels), at_once),
        strict=True,
    ):
        loss = functional.binary_cross_entropy_with_logits(
            network(pixels), truth.float(), reduction="sum"
        )
        torch.autograd.backward(loss / len(labels))
        total += loss.item() / len(labels)
    nn.utils.clip_grad_norm_(network.parameters(), 5.0)
    optimiser.step()
    return total


def _labelled(positives: Array, negatives: Array) -> tuple[Array, Array]:
    patches = np.concatenate([positives, negatives])
    return patches, np.arange(len(patches)) < len(positives)


def train_classifier(job: Job, cutter: PatchCutter) -> nn.Module:
    """Fresh, relit patches at every step, with AdamW."""
    network = job.build(NETWORKS[job.network])
    run = job.run("wldetectnet_exhaustive", job.scaled(STEPS), network=job.network, **job.fields)
    optimiser = adamw((list(network.parameters()), 4e-3))

    def step(index: int, rng: np.random.Generator) -> float:
        patches, labels = _labelled(
            cutter.cut(POSITIVES, True, rng, relight=True),
            cutter.cut(NEGATIVES, False, rng, relight=True),
        )
        order = rng.permutation(len(labels))
        schedule(optimiser, index, run.steps)
        return _learn(job, network, optimiser, patches[order], labels[order])

    fit(run, network, [optimiser], step)
    return network


@dataclass(frozen=True)
class Stage:
    number: int
    positives: int
    negatives: int
    epochs: int
    rate: float  # the paper gives none


FIRST_STAGE = Stage(1, positives=2000, negatives=3000, epochs=30, rate=0.02)
SECOND_STAGE = Stage(2, positives=8000, negatives=9000, epochs=50, rate=0.002)


def real_positives(job: Job, cutter: PatchCutter) -> Array:
    return cutter.cut(job.counted(FIRST_STAGE.positives), True, np.random.default_rng(job.seed))


def train_paper(job: Job, cutter: PatchCutter, stages: int) -> nn.Module:
    """Real patches first; then, unless `stages` is 1, fine-tuning on generated ones."""
    network = job.build(NETWORKS[job.network])
    rng = np.random.default_rng([job.seed, 0, 1])
    real = real_positives(job, cutter)
    for stage in (FIRST_STAGE, SECOND_STAGE)[:stages]:
        _train_stage(
            job, network, stage, real, cutter.cut(job.counted(stage.negatives), False, rng)
        )
    return network


def _train_stage(job: Job, network: nn.Module, stage: Stage, real: Array, negatives: Array) -> None:
    @cache  # made at the first step, so a finished stage generates nothing
    def examples() -> tuple[Array, Array]:
        if stage is FIRST_STAGE:
            return _labelled(real, negatives)
        gan = train_generator(job, real)
        return _labelled(generate(job, gan, job.counted(stage.positives)), negatives)

    count = job.counted(stage.positives) + len(negatives)
    batches = math.ceil(count / PAPER_BATCH)
    name, steps = f"wldetectnet_stage{stage.number}", job.scaled(stage.epochs * batches)
    run = job.run(name, steps, network=job.network, patches=count, **job.fields)
    rate = stage.rate
    optimiser = torch.optim.SGD(
        [{"params": network.parameters(), "peak": rate}], rate, momentum=0.9
    )

    def step(index: int, _: np.random.Generator) -> float:
        patches, labels = examples()
        epoch, batch = divmod(index, batches)
        order = np.random.default_rng([job.seed, epoch, 2]).permutation(len(patches))
        chosen = order[batch * PAPER_BATCH : (batch + 1) * PAPER_BATCH]
        schedule(optimiser, index, run.steps)
        return _learn(job, network, optimiser, patches[chosen], labels[chosen])

    fit(run, network, [optimiser], step)


def patch_accuracy(job: Job, network: nn.Module, cutter: PatchCutter, count: int = 500) -> float:
    """Accuracy on as many positives as negatives, so 0.5 is chance."""
    rng = np.random.default_rng(0)
    patches, labels = _labelled(cutter.cut(count, True, rng), cutter.cut(count, False, rng))
    with torch.no_grad():
        parts = torch.split(job.tensor(patches), PATCHES_AT_ONCE[job.network])
        logits = torch.cat([network(part) for part in parts])
    return float(((logits.cpu().numpy() > 0) == labels).mean())
