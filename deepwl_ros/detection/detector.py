"""One frame in, one Waterline out."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from deepwl_ros.detection.exhaustive import exhaustive_search
from deepwl_ros.detection.guided import evidence_from, guided_search, scout_lines
from deepwl_ros.detection.ignore import IgnoreMask
from deepwl_ros.detection.imaging import Array, check_size, rescale_points, resize, size_of
from deepwl_ros.detection.model import ScoutModel, WLdetectNetModel
from deepwl_ros.detection.peepholes import choose_peephole
from deepwl_ros.detection.pictures import read_mask
from deepwl_ros.detection.result import Polyline, Status, Stopwatch, Waterline
from deepwl_ros.detection.view import View
from deepwl_ros.errors import InputError
from deepwl_ros.settings import Settings


class Detector:
    """Takes `Settings`, or any of its fields by name: `Detector(search="exhaustive")`."""

    def __init__(self, settings: Settings | None = None, **changes: Any) -> None:
        self.settings = settings = replace(settings or Settings(), **changes)
        self._scout = ScoutModel(settings)
        self._model = WLdetectNetModel(settings)
        self.peephole = choose_peephole(settings, self._model)
        self._threshold = settings.min_confidence or self._model.threshold
        mask = Path(settings.ignore_mask).expanduser() if settings.ignore_mask else None
        self._ignore = IgnoreMask(read_mask(mask), mask) if mask else None

    def detect(self, image: Array) -> Waterline:
        """Find the waterline in a BGR, BGRA or grey uint8 frame."""
        watch = Stopwatch()
        _check_frame(image)
        size = size_of(image)
        canvas = _as_bgr(self.peephole.canvas(image))
        # A canvas can be coarser than the scout's input, but is the cheaper source when it is not.
        fine_enough = canvas.size >= 3 * np.prod(self._scout.input_size)
        overview = _as_bgr(resize(canvas if fine_enough else image, self._scout.input_size))
        view = View(overview)
        usable = view.is_usable()
        watch.lap("prepare")
        if not usable:
            return Waterline(Status.UNUSABLE, *size, timings=watch.timings)

        logits = self._scout.water_logits(overview)
        watch.lap("scout")
        lines, centres = self._search(canvas, evidence_from(logits, canvas), watch)
        if self._ignore:
            lines = self._ignore.apply(lines, size_of(canvas))
        watched = self._ignore.watched if self._ignore else None
        status = Status.LINE_FOUND if lines else view.status_without_line(logits, watched)

        def to_frame(points: Array) -> Array:
            last_pixel = np.array(size, np.float32) - 1
            return rescale_points(points, size_of(canvas), size).clip(0, last_pixel)

        polylines = tuple(Polyline(to_frame(line.points), line.confidences) for line in lines)
        half = self.peephole.on_canvas(self.peephole.recognizing_field) / 2
        fields = np.hstack([to_frame(centres - 0.5 + corner) for corner in (-half, half)])
        watch.lap("link")
        return Waterline(status, *size, polylines, fields, watch.timings)

    def _search(
        self, canvas: Array, evidence: Array, watch: Stopwatch
    ) -> tuple[list[Polyline], Array]:
        if self.settings.search == "guided" and not self.settings.refine:
            return scout_lines(canvas, evidence, self.peephole), np.empty((0, 2))
        search = guided_search if self.settings.search == "guided" else exhaustive_search
        return search(canvas, evidence, self._model, self.peephole, self._threshold, watch)


def _check_frame(image: object) -> None:
    if not isinstance(image, np.ndarray):
        raise InputError(f"the frame is {type(image).__name__}; pass a uint8 NumPy array")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"the frame is {image.dtype} of shape {image.shape}; pass uint8 BGR, BGRA or grey"
        )
    check_size(*size_of(image))


def _as_bgr(image: Array) -> Array:
    if image.shape[2:] == (3,):
        return image
    return cv2.cvtColor(
        image, cv2.COLOR_BGRA2BGR if image.shape[2:] == (4,) else cv2.COLOR_GRAY2BGR
    )
