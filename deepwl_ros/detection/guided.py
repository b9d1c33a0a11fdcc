"""The guided search: WLpeepholes slide along the scout's line, and WLdetectNet redraws it."""

import cv2
import numpy as np

from deepwl_ros.detection.imaging import Array, rescale_points, size_of
from deepwl_ros.detection.model import Verdicts, WLdetectNetModel
from deepwl_ros.detection.peepholes import CELL, WLpeephole, cut, look
from deepwl_ros.detection.result import Polyline, Stopwatch
from deepwl_ros.detection.tracing import runs, sample, spread_along, trace

SHORTEST_LINE = 32.0  # reference pixels
SURE_LOGIT = 6.0  # evidence stops here, so that WLdetectNet can always overrule it
SMOOTHING_CELLS = 9
FAINT_VOTE = 1e-3


def evidence_from(scout_logits: Array, canvas: Array) -> Array:
    """The scout's logits for each cell of the canvas."""
    width, height = size_of(canvas)
    return cv2.resize(scout_logits, (width // CELL, height // CELL)).clip(-SURE_LOGIT, SURE_LOGIT)


def boundaries(logits: Array, peephole: WLpeephole) -> list[Array]:
    return trace(logits, _shortest(peephole))


def _shortest(peephole: WLpeephole) -> float:
    return max(2.0, peephole.on_canvas(SHORTEST_LINE) / CELL)


def stations(evidence: Array, peephole: WLpeephole) -> Array:
    """The cells on which peepholes are centred: one for each stride along the scout's lines."""
    spacing = peephole.on_canvas(peephole.stride) / CELL
    stops = [spread_along(line, spacing) for line in boundaries(evidence, peephole)]
    return np.asarray(np.ceil(np.concatenate([np.empty((0, 2)), *stops])), int)


def guided_search(
    canvas: Array,
    evidence: Array,
    model: WLdetectNetModel,
    peephole: WLpeephole,
    threshold: float,
    watch: Stopwatch,
) -> tuple[list[Polyline], Array]:
    """Polylines and the centres of the peepholes, in canvas pixels."""
    cells = stations(evidence, peephole)
    watch.lap("place")
    if not len(cells):
        return [], cells
    verdicts = look(model, canvas, evidence, cells * CELL)
    watch.lap("WLdetectNet")
    side = 2 * round(peephole.on_canvas(peephole.recognizing_field) / CELL / 2)
    logits, confidence = _blend(evidence, cells, verdicts, side)
    polylines = []
    for line in boundaries(logits, peephole):
        trust = cv2.blur(sample(confidence, line), (1, SMOOTHING_CELLS)).ravel()
        for run in runs(trust >= threshold, _shortest(peephole)):
            polylines.append(_polyline(line[run], trust[run], evidence, canvas))
    return polylines, cells * CELL


def scout_lines(canvas: Array, evidence: Array, peephole: WLpeephole) -> list[Polyline]:
    """The scout's lines unchecked. Their confidence is how sharply its opinion turns there."""
    turn = cv2.morphologyEx(evidence, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return [
        _polyline(line, np.tanh(sample(turn, line) / 4), evidence, canvas)
        for line in boundaries(evidence, peephole)
    ]


def _polyline(line: Array, confidences: Array, cells: Array, canvas: Array) -> Polyline:
    kept = np.append(np.arange(0, len(line) - 1, 2), len(line) - 1)
    return Polyline(rescale_points(line[kept], size_of(cells), size_of(canvas)), confidences[kept])


def _blend(evidence: Array, cells: Array, verdicts: Verdicts, side: int) -> tuple[Array, Array]:
    """Maps of water logits and of confidence. Where fields overlap, the nearer centre leads."""
    ramp = np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32) + 0.5
    tent = np.outer(ramp, ramp)
    trust = verdicts.crossing[:, None, None] * (
        np.ones_like(tent) if verdicts.nearness is None else verdicts.nearness
    )
    water = cut(evidence, cells, side) if verdicts.water is None else verdicts.water
    # A faint vote for the scout's own map, with no confidence, fills what no field covers.
    votes = np.zeros((3, evidence.shape[0] + side, evidence.shape[1] + side), np.float32)
    for (x, y), *said in zip(cells.tolist(), water * tent, trust * tent, strict=True):
        votes[:, y : y + side, x : x + side] += (*said, tent)
    half = side // 2
    water, trust, weight = votes[:, half:-half, half:-half]
    weight += FAINT_VOTE
    return (water + FAINT_VOTE * evidence) / weight, trust / weight
