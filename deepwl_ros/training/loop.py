"""The one training loop: seeded, resumable, with progress."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from deepwl_ros.core.errors import InputError
from deepwl_ros.training.checkpoint import load_checkpoint, save_checkpoint

SECONDS_BETWEEN_CHECKPOINTS = 60.0

Step = Callable[[int, np.random.Generator], float]


@dataclass(frozen=True)
class Run:
    """Where a run is saved, and the recipe that a resumed run must share with it."""

    checkpoint: Path
    recipe: dict[str, Any]
    steps: int
    seed: int

    @property
    def whole_recipe(self) -> dict[str, Any]:
        return {**self.recipe, "steps": self.steps, "seed": self.seed}

    def saved(self) -> dict[str, Any] | None:
        if not self.checkpoint.exists():
            return None
        saved = load_checkpoint(self.checkpoint)
        for name, value in self.whole_recipe.items():
            if saved["recipe"].get(name) != value:
                raise InputError(
                    f"{self.checkpoint} was started with {name} {saved['recipe'].get(name)}, not "
                    f"{value}; repeat its options to resume, or choose another output"
                )
        return saved

    def steps_done(self) -> int:
        saved = self.saved()
        return len(saved["losses"]) if saved else 0

    def is_finished(self) -> bool:
        return self.steps_done() == self.steps


def fit(
    run: Run, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer], step: Step
) -> None:
    """Call `step` until the run is complete, from its checkpoint if there is one."""
    losses: list[float] = []
    if saved := run.saved():
        network.load_state_dict(saved["network"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        losses = saved["losses"]

    def save() -> float:
        states = [optimiser.state_dict() for optimiser in optimisers]
        save_checkpoint(
            run.checkpoint,
            {
                "recipe": run.whole_recipe,
                "network": network.state_dict(),
                "optimisers": states,
                "losses": losses,
            },
        )
        return time.monotonic()

    network.train()
    saved_at = -math.inf  # the first step is saved, which finds a bad output folder early
    with tqdm(desc=run.checkpoint.stem, total=run.steps, initial=len(losses), mininterval=2) as bar:
        for index in range(len(losses), run.steps):
            # Each step has its own seed, so a resumed run equals an unbroken one.
            losses.append(step(index, np.random.default_rng([run.seed, index])))
            bar.set_postfix(loss=f"{np.mean(losses[-100:]):.4f}", refresh=False)
            bar.update()
            if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                saved_at = save()
    save()
    network.eval()
