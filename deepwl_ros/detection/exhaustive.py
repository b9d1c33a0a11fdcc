"""The paper's Algorithm 1, steps 3 to 9: scan the whole frame, mark centres, connect them."""

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Polyline, Stopwatch
from deepwl_ros.detection.linking import link_marks
from deepwl_ros.detection.model import WLdetectNetModel
from deepwl_ros.detection.peepholes import PATCH, WLpeephole, look


def raster(canvas: Array, peephole: WLpeephole) -> Array:
    """(rows, columns, 2) centres of every peephole that fits, from the upper left corner."""
    step = peephole.on_canvas(peephole.stride)
    ys, xs = (np.rint(np.arange(0, side - PATCH + 0.5, step)) for side in canvas.shape[:2])
    return np.asarray(np.stack(np.meshgrid(xs, ys), axis=-1) + PATCH // 2, int)


def scan(canvas: Array, evidence: Array, model: WLdetectNetModel, centres: Array) -> Array:
    """(rows, columns) chances that the waterline crosses each recognizing field."""
    if not centres.size:
        return np.empty(centres.shape[:2])
    return look(model, canvas, evidence, centres.reshape(-1, 2)).crossing.reshape(centres.shape[:2])


def connect(
    centres: Array, chances: Array, peephole: WLpeephole, threshold: float
) -> list[Polyline]:
    # A peephole's side is even, so its middle lies half a pixel before its centre pixel.
    reach = peephole.recognizing_field / peephole.stride
    return link_marks(centres - 0.5, np.where(chances >= threshold, chances, 0), reach)


def exhaustive_search(
    canvas: Array,
    evidence: Array,
    model: WLdetectNetModel,
    peephole: WLpeephole,
    threshold: float,
    watch: Stopwatch,
) -> tuple[list[Polyline], Array]:
    """Polylines and the marked centres, in canvas pixels."""
    centres = raster(canvas, peephole)
    chances = scan(canvas, evidence, model, centres)
    watch.lap("WLdetectNet")
    return connect(centres, chances, peephole, threshold), centres[chances >= threshold]
