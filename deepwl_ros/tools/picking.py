"""Which frames of a recording are most worth labelling: the least certain, and the least alike."""

from collections.abc import Iterable

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, resize
from deepwl_ros.core.result import Waterline
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.readers.frame import Frame

SKETCH = (12, 8)
SPACING = 0.25  # seconds: frames closer than this are too alike to be worth detecting on


def pick_frames(detector: Detector, frames: Iterable[Frame], count: int) -> set[int]:
    """Their indices. Fewer come back if fewer differ at all."""
    indices, doubts, sketches = [], [], []
    for frame in frames:
        if frame.picture is None:
            continue
        waterline = detector.detect(frame.picture.image, size=frame.picture.size)
        # A black or covered view is uncertain too, but there is nothing in it to label.
        if waterline.water is not None:
            indices.append(frame.index)
            doubts.append(_doubt(waterline))
            sketches.append(_sketch(frame.picture.image, waterline.water))
    if not indices:
        raise InputError("no frame shows anything to label; the view is black, white or covered")
    return {indices[each] for each in spread_out(np.array(doubts), np.array(sketches), count)}


def spread_out(doubts: Array, sketches: Array, count: int) -> list[int]:
    """Each next frame has the most doubt times distance from those already taken."""
    chosen, distances = [int(doubts.argmax())], np.full(len(doubts), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, np.linalg.norm(sketches - sketches[chosen[-1]], axis=1))
        if not distances.any():
            break
        chosen.append(int((distances * (doubts + 1e-3)).argmax()))
    return chosen


def _doubt(waterline: Waterline) -> float:
    # Unconfirmed points are twice as dense as a line's, and have no confidence at all.
    sure = sum(float(line.confidences.sum()) for line in waterline.polylines)
    points = sum(len(line.points) for line in waterline.polylines) + len(waterline.doubts) / 2
    return 1 - sure / points if points else 0.25


def _sketch(image: Array, logits: Array) -> Array:
    small = (resize(image, (8 * SKETCH[0], 8 * SKETCH[1])), (logits > 0).astype(np.float32) * 255)
    parts = [cv2.resize(each, SKETCH, interpolation=cv2.INTER_AREA) for each in small]
    return np.dstack(parts).ravel()
