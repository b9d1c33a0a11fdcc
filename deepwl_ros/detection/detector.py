"""One frame in, one Waterline out."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_size, rescale_points, resize, size_of
from deepwl_ros.core.result import Polyline, Status, Stopwatch, Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.exhaustive import exhaustive_search
from deepwl_ros.detection.guided import evidence_from, refine, trace_lines, unrefined
from deepwl_ros.detection.ignore import IgnoreMask
from deepwl_ros.detection.model import Calibration, ScoutModel, WLdetectNetModel
from deepwl_ros.detection.peepholes import CELL, choose_peephole
from deepwl_ros.detection.tracking import Tracker, WaterMap
from deepwl_ros.detection.view import ImageQuality


class Detector:
    """Takes `Settings`, or any of its fields by name: `Detector(search="exhaustive")`."""

    def __init__(self, settings: Settings | None = None, **changes: Any) -> None:
        self.settings = settings = replace(settings or Settings(), **changes)
        self.scout = ScoutModel(settings)
        self.model = WLdetectNetModel(settings)
        self.peephole = choose_peephole(settings, self.model)
        checked = settings.refine or settings.search == "exhaustive"
        self._threshold = (settings.min_confidence or self.model.threshold) if checked else 0.0
        self._calibration = self.model.calibration if checked else Calibration()
        self._ignore = (
            IgnoreMask(settings) if settings.ignore_mask or settings.ignore_polygons else None
        )
        self._tracker = Tracker()

    def detect(self, image: Array, time: float | None = None) -> Waterline:
        """Find the waterline in a BGR, BGRA or grey uint8 frame.

        Frames that are given a `time`, in seconds, are one camera's sequence, and are tracked.
        """
        watch = Stopwatch()
        _check_frame(image)
        size = size_of(image)
        canvas = _as_bgr(self.peephole.canvas(image))
        # A canvas can be coarser than the scout's input, but is the cheaper source when it is not.
        fine_enough = canvas.size >= 3 * np.prod(self.scout.input_size)
        overview = _as_bgr(resize(canvas if fine_enough else image, self.scout.input_size))
        view = ImageQuality(overview)
        usable = view.is_usable()
        watch.lap("prepare")
        if not usable:
            self._tracker.reset()
            return Waterline(Status.UNUSABLE, *size, timings=watch.timings)

        logits = self.scout.water_logits(overview)
        watch.lap("scout")
        evidence = evidence_from(logits, canvas)
        if self.settings.search == "guided":
            water, centres = self._guided_map(canvas, evidence, watch)
            new_land = np.empty((0, 2))
            if time is not None and self.settings.track:
                watch.lap("link")
                water, new_land = self._tracker.update(water, overview, size, time)
                watch.lap("track")
            lines, doubts = trace_lines(water, self.peephole, self._calibration, self._threshold)
            evidence, doubts = water.logits, np.concatenate([doubts, (new_land + 0.5) * CELL - 0.5])
        else:
            doubts = np.empty((0, 2))
            lines, centres = exhaustive_search(
                canvas, evidence, self.model, self.peephole, self._threshold, watch
            )
        unmasked = None
        if self._ignore:
            lines, doubts = self._ignore.apply(lines, doubts, size_of(canvas))
            unmasked = self._ignore.unmasked
        status = Status.LINE_FOUND if lines else view.status_without_line(logits, unmasked)

        def to_frame(points: Array) -> Array:
            last_pixel = np.array(size, np.float32) - 1
            return rescale_points(points, size_of(canvas), size).clip(0, last_pixel)

        polylines = tuple(Polyline(to_frame(line.points), line.confidences) for line in lines)
        half = self.peephole.on_canvas(self.peephole.recognizing_field) / 2
        fields = np.hstack([to_frame(centres - 0.5 + corner) for corner in (-half, half)])
        maps = (evidence, view.watched(unmasked))
        watch.lap("link")
        return Waterline(status, *size, polylines, fields, watch.timings, to_frame(doubts), *maps)

    def _guided_map(
        self, canvas: Array, evidence: Array, watch: Stopwatch
    ) -> tuple[WaterMap, Array]:
        if self.settings.refine:
            return refine(canvas, evidence, self.model, self.peephole, watch)
        return unrefined(evidence), np.empty((0, 2))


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
