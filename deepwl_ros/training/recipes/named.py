"""The named recipes of `deepwl train`."""

from collections.abc import Sequence
from pathlib import Path

from torch import nn

from deepwl_ros.training.data.frames import load_unlabelled
from deepwl_ros.training.data.patches import PatchCutter
from deepwl_ros.training.export import export
from deepwl_ros.training.job import Job
from deepwl_ros.training.recipes.classifier import train_classifier, train_paper
from deepwl_ros.training.recipes.distil import train_scout
from deepwl_ros.training.recipes.refiner import train_refiner


def train_guided(job: Job, scout: Path | None, unlabelled: Sequence[Path]) -> None:
    """A scout, unless one is given, and then the WLdetectNet that corrects it."""
    if scout:
        train_refiner(job, [scout] * 3)
        return
    train_scout(job, [image for path in unlabelled for image in load_unlabelled(path)])
    wide, narrow = (job.output / f"{name}.onnx" for name in ("scout_wide", "scout"))
    for model in (wide, narrow):
        export(model.with_suffix(".pt"), model)
    train_refiner(job, [wide, wide, narrow])


def train_rgb_classifier(job: Job, recipe: str) -> nn.Module:
    cutter = PatchCutter(job.sites, **job.fields)
    if recipe == "exhaustive":
        return train_classifier(job, cutter)
    return train_paper(job, cutter, stages=1 if recipe == "paper-stage1" else 2)
