"""WLpeepholes: an r x r observing field about an s x s recognizing field, moved by stride h.

The frame is resized once, to a *canvas* on which an observing field is exactly one network input,
so that cutting a peephole is a plain copy. Maps of water are kept in *cells* of 2x2 canvas pixels.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import REFERENCE_DIAGONAL, Array, resize, size_of
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.model import PatchPredictions, WLdetectNetModel

PATCH = 64
CELL = 2


@dataclass(frozen=True)
class WLpeephole:
    """Sizes in reference pixels."""

    observing_field: float
    recognizing_field: float
    stride: float

    def on_canvas(self, length: float) -> float:
        return length * PATCH / self.observing_field

    def canvas_size(self, image: Array) -> tuple[int, int]:
        return self.canvas_for(size_of(image))

    def canvas_for(self, frame: tuple[int, int]) -> tuple[int, int]:
        cells = self.on_canvas(1.0) / (math.hypot(*frame) / REFERENCE_DIAGONAL) / CELL
        width, height = (CELL * max(2, round(side * cells)) for side in frame)
        return width, height

    def canvas(self, image: Array) -> Array:
        return resize(image, self.canvas_size(image))


def choose_peephole(settings: Settings, model: WLdetectNetModel) -> WLpeephole:
    """The sizes that the settings ask for, if the model can serve them."""
    observing = settings.observing_field or model.observing_field
    zoom = observing / model.observing_field
    recognizing, stride = model.recognizing_field * zoom, settings.stride or model.stride * zoom
    if settings.recognizing_field and abs(settings.recognizing_field - recognizing) > 0.5:
        raise InputError(
            f"s/r is {settings.recognizing_field}/{observing}, but the model was trained for "
            f"{model.recognizing_field}/{model.observing_field}; set recognizing_field to "
            f"{round(recognizing)}, or train a model for this ratio"
        )
    longest = recognizing if settings.search == "guided" else observing
    if not observing / 16 <= stride <= longest:
        raise InputError(
            f"stride is {stride:g}; with these fields it must be "
            f"from {observing / 16:g} to {longest:g}"
        )
    return WLpeephole(observing, recognizing, stride)


def cut(image: Array, centres: Array, side: int) -> Array:
    """Squares from `side // 2` before each whole x, y. Past an edge, the image is mirrored."""
    squares = np.empty((len(centres), side, side, *image.shape[2:]), image.dtype)
    for square, (left, top) in zip(squares, (centres - side // 2).tolist(), strict=True):
        part = image[max(top, 0) : top + side, max(left, 0) : left + side]
        if part.shape != square.shape:
            above, before = max(-top, 0), max(-left, 0)
            below, after = side - above - part.shape[0], side - before - part.shape[1]
            part = cv2.copyMakeBorder(part, above, below, before, after, cv2.BORDER_REFLECT)
        square[:] = part
    return squares


def look(
    model: WLdetectNetModel, canvas: Array, evidence: Array, centres: Array
) -> PatchPredictions:
    """Put a peephole at each canvas pixel in `centres`, in batches of bounded memory."""
    batches = []
    for start in range(0, len(centres), model.batch_limit):
        batch = centres[start : start + model.batch_limit]
        hints = cut(evidence, batch // CELL, PATCH // CELL) if model.takes_evidence else None
        batches.append(model.predict(cut(canvas, batch, PATCH), hints))
    outputs = zip(*(vars(batch).values() for batch in batches), strict=True)
    return PatchPredictions(*(np.concatenate(parts) for parts in outputs if parts[0] is not None))
