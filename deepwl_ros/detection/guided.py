"""The guided search: WLpeepholes slide along the scout's line, and WLdetectNet redraws it."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of, small_regions
from deepwl_ros.core.result import Polyline, Stopwatch
from deepwl_ros.detection.model import Calibration, WLdetectNetModel
from deepwl_ros.detection.peepholes import CELL, WLpeephole, cut, look
from deepwl_ros.detection.tracing import runs, sample, spread_along, trace
from deepwl_ros.detection.tracking import Step, WaterMap

SHORTEST_LINE = 32.0  # reference pixels
SURE_LOGIT = 6.0  # evidence stops here, so that WLdetectNet can always overrule it
# These were chosen on val and hard.
# The two networks err apart, so a blend beats WLdetectNet's word alone.
CORRECTION_SHARE = 0.7
CAUTION = 0.5  # logits against water: a bank drawn too near is the safer mistake
# More logits against water, which fade beside sure land: a bank stays where it is, and a dark log
# or a small buoy that the scout half sees gets a line, for WLdetectNet to confirm or reject.
FAINT_CAUTION, FAINT_UNTIL = 0.4, 2.0
FAINT_REACH = 5  # cells of the scout's map
# Rows and columns of the scout's map that copy their neighbours. Its padding, and the dark last row
# of many cameras, make specks there.
RIM = (2, 1)
PUDDLE = 0.02  # of the view
SMOOTHING_CELLS = 9
FAINT_VOTE = 1e-3
# Bounds the time of a frame. It is enough for a bank and its reflection, right across.
LONGEST_LOOK = 3200.0  # reference pixels of line that peepholes look at
# A stretch that keeps this much trust from the last frame is looked at only in every third.
CARRIED_TRUST, LOOK_EVERY = 0.5, 3


def evidence_from(scout_logits: Array, canvas: Array) -> Array:
    """The scout's logits for each cell of the canvas, with faint things brought out."""
    rows, columns = RIM
    inner = scout_logits[rows:-rows, columns:-columns]
    logits = cv2.copyMakeBorder(inner, rows, rows, columns, columns, cv2.BORDER_REPLICATE)
    land_nearby = -cv2.erode(logits, np.ones((FAINT_REACH, FAINT_REACH), np.uint8))
    wary = logits - FAINT_CAUTION * (1 - land_nearby / FAINT_UNTIL).clip(0, 1)
    width, height = size_of(canvas)
    evidence: Array = cv2.resize(_without_puddles(wary), (width // CELL, height // CELL))
    return evidence.clip(-SURE_LOGIT, SURE_LOGIT)


def _without_puddles(logits: Array) -> Array:
    """A small patch of water that joins no other is most often a smooth part of a wall."""
    return np.where(small_regions(logits > 0, PUDDLE), -logits, logits)


def boundaries(logits: Array, peephole: WLpeephole) -> list[Array]:
    return trace(logits, _shortest(peephole))


def _shortest(peephole: WLpeephole) -> float:
    return max(2.0, peephole.on_canvas(SHORTEST_LINE) / CELL)


def stations(evidence: Array, peephole: WLpeephole) -> Array:
    """The cells on which peepholes are centred: one for each stride along the scout's lines.

    Where a ragged line doubles back, a stride that earlier peepholes cover gets none.
    """
    spacing = peephole.on_canvas(peephole.stride) / CELL
    reach = int(np.ceil(spacing / 2)) + 1
    covered = np.zeros(np.add(evidence.shape, 2 * reach + 2), bool)
    kept = []
    for line in sorted(boundaries(evidence, peephole), key=len, reverse=True):
        for stretch in np.ceil(spread_along(line, spacing)).astype(int).clip(0).tolist():
            if not all(covered[y + reach, x + reach] for x, y in stretch):
                x, y = stretch[1]
                covered[y : y + 2 * reach + 1, x : x + 2 * reach + 1] = True
                kept.append((x, y))
    return np.array(kept, int).reshape(-1, 2)


def refine(
    canvas: Array,
    evidence: Array,
    model: WLdetectNetModel,
    peephole: WLpeephole,
    watch: Stopwatch,
    step: Step | None = None,
) -> tuple[WaterMap, Array]:
    """The map as WLdetectNet redraws it, and the centres of the peepholes in canvas pixels.

    The lowest stretches, which are the nearest, come first. What is left over stays unconfirmed.
    """
    cells = stations(evidence, peephole)
    cells = cells[np.argsort(-cells[:, 1], kind="stable")[: int(LONGEST_LOOK / peephole.stride)]]
    if not len(cells):
        watch.lap("place")
        return WaterMap(evidence, np.zeros_like(evidence)), cells
    side = 2 * round(peephole.on_canvas(peephole.recognizing_field) / CELL / 2)
    fields = cut(evidence, cells, side)
    change, trust = np.zeros_like(fields), np.zeros_like(fields)
    due = np.ones(len(cells), bool)
    if step:
        trust = step.trust_about(cells, side)
        in_turn = (cells[:, 0] // side + step.number) % LOOK_EVERY == 0
        due = in_turn | ~_is_trusted(fields, trust)
    watch.lap("place")
    if due.any():
        said = look(model, canvas, evidence, cells[due] * CELL)
        trust[due] = said.crossing[:, None, None] * (1 if said.nearness is None else said.nearness)
        if said.water is not None:
            change[due] = said.water - fields[due]
    watch.lap("WLdetectNet")
    return _blend(evidence, cells, change, trust), cells[due] * CELL


def _is_trusted(fields: Array, trust: Array) -> Array:
    """For each field, whether all of the scout's line in it lies where a line was trusted."""
    water = fields > 0
    corner = water[:, 1:, 1:]
    on_line = (corner != water[:, :-1, 1:]) | (corner != water[:, 1:, :-1])
    doubted = on_line & (trust[:, 1:, 1:] < CARRIED_TRUST)
    return np.asarray(on_line.any(axis=(1, 2)) & ~doubted.any(axis=(1, 2)))


def unrefined(evidence: Array) -> WaterMap:
    """The scout's map unchecked. Its trust is how sharply its opinion turns."""
    turn = cv2.morphologyEx(evidence, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return WaterMap(evidence - CAUTION, np.tanh(turn / 4))


def trace_lines(
    water: WaterMap, peephole: WLpeephole, calibration: Calibration, threshold: float
) -> tuple[list[Polyline], Array]:
    """The trusted stretches of the map's lines, and the points of the others, in canvas pixels."""
    polylines, doubts = [], [np.empty((0, 2))]
    for line in boundaries(water.logits, peephole):
        trust = cv2.blur(sample(water.trust, line), (1, SMOOTHING_CELLS)).ravel()
        confidences, points = calibration.apply(trust), (line + 0.5) * CELL - 0.5
        doubted = np.ones(len(line), bool)
        for run in runs(confidences >= threshold, _shortest(peephole)):
            kept = np.append(np.arange(run.start, run.stop - 1, 2), run.stop - 1)
            polylines.append(Polyline(points[kept], confidences[kept]))
            doubted[run] = False
        doubts.append(points[doubted])
    return polylines, np.concatenate(doubts)


def _blend(evidence: Array, cells: Array, change: Array, trust: Array) -> WaterMap:
    """Where fields overlap, the nearer centre leads."""
    side = trust.shape[1]
    ramp = np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32) + 0.5
    tent = np.outer(ramp, ramp)
    said = np.stack([change * tent, trust * tent, np.broadcast_to(tent, trust.shape)], axis=1)
    # The fields mostly lie in a narrow band of rows, so only that band is worked on.
    half, first, last = side // 2, int(cells[:, 1].min()), int(cells[:, 1].max())
    votes = np.zeros((3, last - first + side, evidence.shape[1] + side), np.float32)
    for (x, y), vote in zip((cells - (0, first)).tolist(), said, strict=True):
        votes[:, y : y + side, x : x + side] += vote
    top, bottom = max(first - half, 0), min(last + half, len(evidence))
    change, trust, weight = votes[:, top - first + half : bottom - first + half, half:-half]
    # Where no field reaches, the scout's map stands, with no trust.
    weight += FAINT_VOTE
    water = WaterMap(evidence - CAUTION, np.zeros_like(evidence))
    water.logits[top:bottom] += CORRECTION_SHARE * change / weight
    water.trust[top:bottom] = trust / weight
    return water
