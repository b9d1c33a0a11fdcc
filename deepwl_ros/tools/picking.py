"""Which frames of a recording are most worth labelling: the least certain, and the least alike."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, resize
from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.result import Waterline
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.readers.ahead import read_ahead
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import TopicSelection
from deepwl_ros.pipeline import sampled
from deepwl_ros.tools.second_opinion import WaterFinder, disagreement, water_of

SKETCH = (12, 8)
SPACING = 0.25  # seconds: frames closer than this are too alike to be worth detecting on
SHORTLIST = 3  # frames that the teacher sees for each one picked. It is too slow for all.
FULL_DISAGREEMENT = 0.02  # of the frame: this much counts as much as a line that is all doubt


class Picture(NamedTuple):
    name: str
    number: int
    reduced: Reduced


def pick_frames(
    detector: Detector,
    source: Path,
    choice: TopicSelection,
    count: int,
    teacher: WaterFinder | None = None,
) -> set[int]:
    """Their indices. Fewer come back if fewer differ at all."""
    if teacher:
        shortlist = pick_frames(detector, source, choice, SHORTLIST * count)
        return _pick(detector, frames_at(source, choice, shortlist, "comparing"), count, teacher)
    wanted, working = sampled(detector.settings), detector.working_size
    frames = read_frames(source, choice, wanted, spacing=SPACING, working=working)
    return _pick(detector, _pictures(frames, "looking"), count, None)


def frames_at(
    source: Path, choice: TopicSelection, indices: set[int], title: str
) -> Iterator[Picture]:
    """A second reading, which does not report again what a damaged recording has lost."""
    frames = read_frames(source, choice, indices, report=lambda _: None)
    return _pictures(islice(frames, len(indices)), title)


def _pictures(frames: Iterable[Frame], title: str) -> Iterator[Picture]:
    for frame in read_ahead(frames, title):
        if frame.picture:
            yield Picture(frame.name, frame.index, frame.picture)


def _pick(
    detector: Detector, pictures: Iterable[Picture], count: int, teacher: WaterFinder | None
) -> set[int]:
    indices, doubts, sketches = [], [], []
    for _, index, reduced in pictures:
        image = reduced.image
        waterline = detector.detect(image, size=reduced.size)
        # A black or covered view is uncertain too, but there is nothing in it to label.
        if waterline.water is not None:
            doubt = _doubt(waterline)
            if teacher:
                disputed = disagreement(water_of(waterline.water, image), teacher(image))
                doubt += float(disputed.mean()) / FULL_DISAGREEMENT
            indices.append(index)
            doubts.append(doubt)
            sketches.append(_sketch(image, waterline.water))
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
