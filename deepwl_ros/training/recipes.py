"""The named recipes of `deepwl train`."""

from collections.abc import Sequence
from pathlib import Path

from torch import nn

from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.settings import Settings
from deepwl_ros.training.classifier import train_classifier, train_paper
from deepwl_ros.training.distil import train_scout
from deepwl_ros.training.export import export
from deepwl_ros.training.frames import load_unlabelled
from deepwl_ros.training.job import Job
from deepwl_ros.training.patches import PatchCutter
from deepwl_ros.training.refiner import train_refiner


def train_guided(job: Job, scout: Path | None, unlabelled: Sequence[Path]) -> None:
    """A scout, unless one is given, and then the WLdetectNet that corrects it."""
    if scout is None:
        train_scout(job, [image for path in unlabelled for image in load_unlabelled(path)])
        scout = job.output / "scout.onnx"
        export(job.output / "scout.pt", scout)
    train_refiner(job, ScoutModel(Settings(scout_model=str(scout), threads=1)))


def train_rgb_classifier(job: Job, recipe: str) -> nn.Module:
    cutter = PatchCutter(job.sites, **job.fields)
    if recipe == "exhaustive":
        return train_classifier(job, cutter)
    return train_paper(job, cutter, stages=1 if recipe == "paper-stage1" else 2)
