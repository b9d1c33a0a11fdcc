"""WLdetectNet's own work: each test hands it evidence that is wrong."""

import numpy as np
import pytest
from support import river

from deepwl_ros import Settings
from deepwl_ros.core.result import Stopwatch
from deepwl_ros.detection.guided import (
    CAUTION,
    SURE_LOGIT,
    evidence_from,
    refine,
    trace_lines,
    unrefined,
)
from deepwl_ros.detection.model import WLdetectNetModel
from deepwl_ros.detection.peepholes import CELL, choose_peephole

MODEL = WLdetectNetModel(Settings())
PEEPHOLE = choose_peephole(Settings(), MODEL)
SIZE = PEEPHOLE.canvas_size(np.empty((1080, 1440)))


def scene(seed):
    """A canvas, the true line's y for each x, and each cell's depth below it in cells."""
    canvas, water = river(SIZE, seed)
    line = water.argmax(axis=0) - 0.5
    rows = np.arange(0.5, SIZE[1], CELL)[:, None]
    return canvas, line, (rows - line[::CELL]) / CELL


def both(canvas, logits, threshold=MODEL.threshold):
    evidence = (logits + CAUTION).clip(-SURE_LOGIT, SURE_LOGIT).astype(np.float32)
    refined, _ = refine(canvas, evidence, MODEL, PEEPHOLE, Stopwatch())
    return [
        np.vstack(
            [each.points for each in trace_lines(water, PEEPHOLE, MODEL.calibration, least)[0]]
        )
        for water, least in ((unrefined(evidence), 0), (refined, threshold))
    ]


def errors(points, line):
    """In reference pixels."""
    return np.abs(
        points[:, 1] - np.interp(points[:, 0], np.arange(len(line)), line)
    ) / PEEPHOLE.on_canvas(1)


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("offset", [14, -14])
def test_a_hesitant_line_outside_the_tolerance_is_moved_into_it(seed, offset):
    canvas, line, depth = scene(seed)
    before, after = both(canvas, 0.3 * (depth - PEEPHOLE.on_canvas(offset) / CELL))
    assert np.median(errors(before, line)) == pytest.approx(14, abs=1)
    assert np.median(errors(after, line)) < 10
    assert len(after) > 0.8 * len(before)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_false_line_across_the_water_gets_less_confidence_than_the_true_one(seed):
    canvas, line, depth = scene(seed)
    before, after = both(canvas, np.minimum(depth, 0.4 * (60 - depth)), threshold=0.7)
    true_before, true_after = (errors(points, line) < 10 for points in (before, after))
    assert (~true_before).sum() > 100
    assert (~true_after).sum() < 0.1 * (~true_before).sum()
    assert true_after.sum() > 0.9 * true_before.sum()


def test_a_puddle_on_a_wall_is_land_but_a_small_thing_in_the_water_stays():
    logits = np.full((96, 80), -5, np.float32)
    logits[60:], logits[20:28, 10:18], logits[75:78, 40:43] = 5, 5, -5
    water = evidence_from(logits, np.empty((192, 160))) > 0
    assert not water[:60].any() and not water[76, 41] and water[60:74].all()


def test_a_ragged_frame_gets_its_nearest_lines_looked_at_and_the_rest_stay_doubts():
    canvas, _, depth = scene(0)
    stripes = np.broadcast_to(6 * np.sin(np.arange(len(depth))[:, None] / 9), depth.shape)
    water, centres = refine(canvas, stripes.astype(np.float32), MODEL, PEEPHOLE, Stopwatch())
    assert 52 <= len(centres) < 60 and centres[:, 1].min() > 0.7 * SIZE[1]
    lines, doubts = trace_lines(water, PEEPHOLE, MODEL.calibration, MODEL.threshold)
    assert all(line.points[:, 1].min() > 0.6 * SIZE[1] for line in lines)
    assert (doubts[:, 1] < 0.2 * SIZE[1]).sum() > 300
