"""How two models agree with the teacher, on frames that nobody labelled. It is not accuracy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Waterline
from deepwl_ros.detection.detector import Detector
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.second_opinion import water_of


@dataclass(frozen=True)
class TaughtFrame:
    name: str
    image: Array
    water: Array  # as the teacher sees it
    is_held_out: bool


@dataclass(frozen=True)
class Change:
    frame: TaughtFrame
    waterlines: tuple[Waterline, Waterline]  # before and after
    agreements: tuple[float, float]  # F1 against the teacher's line
    share: float  # of the frame, which turned from water to land or back


def changes(frames: Iterable[TaughtFrame], before: Detector, after: Detector) -> list[Change]:
    """The greatest first."""
    found = []
    for frame in frames:
        old, new = before.detect(frame.image), after.detect(frame.image)
        teacher = Truth(frame.water)
        first, second = (
            teacher.score(line.points for line in each.polylines).f1 for each in (old, new)
        )
        turned = np.not_equal(*(water_of(np.asarray(e.water), frame.image) for e in (old, new)))
        found.append(Change(frame, (old, new), (first, second), float(turned.mean())))
    return sorted(found, key=lambda change: -change.share)


def held_out_agreement(found: Iterable[Change]) -> tuple[float, float]:
    before, after = np.mean([each.agreements for each in found if each.frame.is_held_out], axis=0)
    return float(before), float(after)
