"""What a user asks of training, and the runs that follow from it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.training.loop import Run

Network = TypeVar("Network", bound=nn.Module)


@dataclass(frozen=True)
class Job:
    sites: Sequence[Site]
    output: Path
    network: str = "compact"
    observing_field: int = 60
    recognizing_field: int = 30
    length: float = 1.0  # share of each recipe's steps
    samples: float = 1.0  # share of the paper's patch counts
    batch_size: int = 8  # views in a step of the scout or the teacher
    seed: int = 0
    device: str = "auto"
    bfloat16: bool = False
    shares: Mapping[str, float] = field(default_factory=dict)  # of the draws, by a site's name
    land: Sequence[Path] = ()  # pictures with no water in them

    def __post_init__(self) -> None:
        if not self.observing_field / 8 <= self.recognizing_field < self.observing_field:
            raise InputError(
                f"s/r is {self.recognizing_field}/{self.observing_field}; the recognizing field "
                "must be smaller than the observing field, and at least an eighth of it"
            )
        if self.device == "auto":
            object.__setattr__(self, "device", "cuda" if torch.cuda.is_available() else "cpu")
        elif self.device == "cuda" and not torch.cuda.is_available():
            raise InputError("torch finds no CUDA device; use --device cpu")

    @property
    def fields(self) -> dict[str, int]:
        return {
            "observing_field": self.observing_field,
            "recognizing_field": self.recognizing_field,
        }

    def scaled(self, steps: int) -> int:
        return max(1, round(steps * self.length))

    def counted(self, patches: int) -> int:
        return max(1, round(patches * self.samples))

    def run(self, name: str, steps: int, **recipe: Any) -> Run:
        sites = ", ".join(f"{site.name} ({len(site)})" for site in self.sites)
        mixture = {"shares": dict(self.shares), "land": len(self.land)}
        recipe |= {name: value for name, value in mixture.items() if value}
        return Run(self.output / f"{name}.pt", {**recipe, "sites": sites}, steps, self.seed)

    def build(self, make: Callable[[], Network]) -> Network:
        torch.manual_seed(self.seed)
        network = make()
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network

    @property
    def workers(self) -> int:
        """Processes that draw views. With no GPU, the network needs every core itself."""
        return len(os.sched_getaffinity(0)) if self.device == "cuda" else 0

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.bfloat16)

    def tensor(self, values: Array | Tensor) -> Tensor:
        return torch.as_tensor(values).to(self.device, non_blocking=True)
