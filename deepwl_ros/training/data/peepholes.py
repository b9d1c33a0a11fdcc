"""What WLdetectNet learns from: the peepholes that a scout leads it to, in random views."""

from dataclasses import dataclass, fields

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, distance_to, resize, shore, shrink, size_of
from deepwl_ros.core.result import TOLERANCE
from deepwl_ros.detection.guided import evidence_from, stations
from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.detection.peepholes import CELL, PATCH, WLpeephole, cut
from deepwl_ros.tools.scenes.grain import grain
from deepwl_ros.training.data.augment import random_light
from deepwl_ros.training.data.frames import TrainingFrames
from deepwl_ros.training.data.views import AugmentConfig, random_view

PEEPHOLE = WLpeephole(128, 64, 48)
FIELD_CELLS = PATCH // CELL // 2
PEEPHOLES_IN_A_VIEW = 24
SHIFT = 13.0  # the standard deviation of a misplaced line, in reference pixels


@dataclass(frozen=True)
class Examples:
    """One peephole in each row. The two truths cover its recognizing field, with 255 for yes."""

    patches: Array
    evidence: Array
    water: Array
    near_line: Array
    misled: Array  # whether the scout's evidence was spoilt on purpose

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        names = (field.name for field in fields(cls))
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def batch(self, rows: Array) -> "Examples":
        """Those rows, with the first half of them mirrored."""
        batch = Examples(*(values[rows] for values in vars(self).values()))
        for pictures in (batch.patches, batch.evidence, batch.water, batch.near_line):
            pictures[: len(rows) // 2] = pictures[: len(rows) // 2, :, ::-1]
        return batch


def draw_examples(frames: TrainingFrames, scout: ScoutModel, rng: np.random.Generator) -> Examples:
    """From one random view, along the scout's true line and along a spoilt one."""
    (index,) = frames.choose(1, rng)
    config = AugmentConfig(PEEPHOLE.canvas_size(frames.images[index]), only_land=0, floats=0.35)
    canvas, mask = random_view(frames, index, config, rng)
    # The scout knows its training frames too well. On a poorer copy it errs as it does elsewhere.
    poorer = shrink(random_light(canvas, rng), rng.uniform(0.18, 0.5))
    honest = evidence_from(scout.water_logits(poorer), canvas)
    near = distance_to(shore(mask > 127)) <= PEEPHOLE.on_canvas(TOLERANCE)
    water, near = (resize(each, size_of(honest)) for each in (mask, near * np.uint8(255)))

    def along(evidence: Array, misled: bool) -> Examples:
        cells = rng.permutation(stations(evidence, PEEPHOLE))[:PEEPHOLES_IN_A_VIEW]
        return Examples(
            cut(canvas, cells * CELL, PATCH),
            cut(evidence, cells, PATCH // CELL).astype(np.float16),
            cut(water, cells, FIELD_CELLS),
            cut(near, cells, FIELD_CELLS),
            np.full(len(cells), misled),
        )

    return Examples.joined([along(honest, False), along(_mislead(honest, rng), True)])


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
