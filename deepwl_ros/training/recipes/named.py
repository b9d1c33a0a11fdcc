"""The named recipes of `deepwl train`."""

from pathlib import Path

from torch import nn

from deepwl_ros.detection.detector import Detector
from deepwl_ros.training.data.patches import PatchCutter
from deepwl_ros.training.export import export
from deepwl_ros.training.job import Job
from deepwl_ros.training.recipes.classifier import train_classifier, train_paper
from deepwl_ros.training.recipes.refiner import train_refiner, tune_refiner
from deepwl_ros.training.recipes.scouting import train_scout, tune_scout


def train_guided(job: Job, scout: Path | None, start: Detector | None, distil: bool) -> None:
    """A scout, unless one is given, and then the WLdetectNet that corrects it.

    Both begin as the models of `start`, if there is one.
    """
    if not scout:
        if start:
            tune_scout(job, start.scout)
        else:
            train_scout(job, distil)
        scout = job.output / "scout.onnx"
        export(scout.with_suffix(".pt"), scout)
    if start:
        tune_refiner(job, start.model, scout)
    else:
        train_refiner(job, scout)


def train_rgb_classifier(job: Job, recipe: str) -> nn.Module:
    cutter = PatchCutter(job.sites, **job.fields)
    if recipe == "exhaustive":
        return train_classifier(job, cutter)
    return train_paper(job, cutter, stages=1 if recipe == "paper-stage1" else 2)
