"""One frame in, one Waterline out."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_frame, rescale_points, resize, size_of
from deepwl_ros.core.reduced import Size
from deepwl_ros.core.result import Polyline, Status, Stopwatch, Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.exhaustive import exhaustive_search
from deepwl_ros.detection.guided import evidence_from, refine, trace_lines, unrefined
from deepwl_ros.detection.ignore import IgnoreMask
from deepwl_ros.detection.model import Calibration, ScoutModel, WLdetectNetModel
from deepwl_ros.detection.peepholes import CELL, choose_peephole
from deepwl_ros.detection.tracing import sample
from deepwl_ros.detection.tracking import TrackedMap, Tracker
from deepwl_ros.detection.view import ImageQuality


@dataclass(frozen=True)
class Scouted:
    """What one frame shows by itself. It depends on no earlier frame."""

    size: Size
    mask_turns: int
    canvas: Array
    overview: Array
    quality: ImageQuality
    logits: Array | None  # None if the view is unusable
    timings: dict[str, float]


@dataclass(frozen=True)
class _Findings:
    """What a search found, in the pixels of the canvas."""

    lines: list[Polyline]
    peephole_centres: Array
    water: Array
    doubts: Array = field(default_factory=lambda: np.empty((0, 2)))
    new_land: Array = field(default_factory=lambda: np.empty((0, 2)))
    lasting: Array | None = None


class Detector:
    """Takes `Settings`, or its detector's fields by name: `Detector(search="exhaustive")`."""

    def __init__(self, settings: Settings | None = None, **changes: Any) -> None:
        self.settings = settings = replace(settings or Settings(), **changes)
        for name in changes.keys() - settings.of_group("detector").keys():
            raise InputError(f"Detector does not use {name}; give it to Pipeline")
        if "sample_interval" in changes:
            raise InputError("Detector looks at every frame; give sample_interval to Pipeline")
        self.scout = ScoutModel(settings)
        self.model = WLdetectNetModel(settings)
        self.peephole = choose_peephole(settings, self.model)
        checked = settings.refine or settings.search == "exhaustive"
        self._threshold = (settings.min_confidence or self.model.threshold) if checked else 0.0
        self._calibration = self.model.calibration if checked else Calibration()
        masked = settings.ignore_mask or settings.ignore_polygons
        self._ignore = cache(IgnoreMask(settings).turned) if masked else None
        self._tracker = Tracker()

    @property
    def unmasked(self) -> Array | None:
        """A small map of the frame, false where the ignore mask is. None with no mask."""
        return self._ignore(0).unmasked if self._ignore else None

    def working_size(self, size: Size) -> Size:
        """All that `detect` reads of a frame of this size."""
        canvas = self.peephole.canvas_for(size)
        return min(canvas, size) if self._serves_scout(canvas) else size

    def detect(
        self, image: Array, time: float | None = None, mask_turns: int = 0, size: Size | None = None
    ) -> Waterline:
        """Find the waterline in a BGR, BGRA or grey uint8 frame.

        Frames that are given a `time`, in seconds, are one camera's sequence, and are tracked.
        The ignore mask is given `mask_turns` quarter turns, for a frame that was turned upright.
        Results are in the pixels of `size`, if the frame had that size before it was reduced.
        """
        return self.search(self.run_scout(image, mask_turns, size), time)

    def run_scout(self, image: Array, mask_turns: int = 0, size: Size | None = None) -> Scouted:
        """The first half of `detect`. It keeps no state, so another thread may run it ahead."""
        watch = Stopwatch()
        check_frame(image)
        size = size or size_of(image)
        canvas, overview = self._shrink(image, size)
        quality = ImageQuality(overview)
        usable, logits = quality.is_usable(), None
        watch.lap("prepare")
        if usable:
            logits = self.scout.water_logits(overview)
            watch.lap("scout")
        return Scouted(size, mask_turns, canvas, overview, quality, logits, watch.timings)

    def search(self, scouted: Scouted, time: float | None) -> Waterline:
        """The second half of `detect`. Call it for the frames in order."""
        watch = Stopwatch()
        watch.timings |= scouted.timings
        size, canvas, quality = scouted.size, scouted.canvas, scouted.quality
        if (logits := scouted.logits) is None:
            self._tracker.reset()
            return Waterline(Status.UNUSABLE, *size, timings=watch.timings)

        evidence = evidence_from(logits, canvas)
        if self.settings.search == "guided":
            found = self._guided_search(canvas, scouted.overview, evidence, size, time, watch)
        else:
            found = self._exhaustive_search(canvas, evidence, watch)

        unmasked = None
        if self._ignore:
            mask = self._ignore(scouted.mask_turns)
            found, unmasked = _outside(mask, found, size_of(canvas)), mask.unmasked
        status = (
            Status.LINE_FOUND if found.lines else quality.status_without_line(evidence, unmasked)
        )
        watched, covered = quality.maps(unmasked)
        waterline = self._in_frame(status, found, size_of(canvas), size)
        watch.lap("link")
        return replace(waterline, timings=watch.timings, watched=watched, covered=covered)

    def _shrink(self, image: Array, size: Size) -> tuple[Array, Array]:
        """The canvas that peepholes are cut from, and the scout's overview."""
        canvas = _as_bgr(resize(image, self.peephole.canvas_for(size)))
        if size_of(image) != size:
            # Reducing has smoothed it once. Twice would hide the grain that tells walls from water.
            return canvas, _as_bgr(cv2.resize(image, self.scout.input_size))
        source = canvas if self._serves_scout(size_of(canvas)) else image
        return canvas, _as_bgr(resize(source, self.scout.input_size))

    def _serves_scout(self, canvas: Size) -> bool:
        """A canvas can be coarser than the scout's input, but is the cheaper source if not."""
        return math.prod(canvas) >= math.prod(self.scout.input_size)

    def _guided_search(
        self,
        canvas: Array,
        overview: Array,
        evidence: Array,
        frame_size: tuple[int, int],
        time: float | None,
        watch: Stopwatch,
    ) -> _Findings:
        step = None
        if time is not None and self.settings.track:
            step = self._tracker.follow(overview, frame_size, time)
            watch.lap("track")
        if self.settings.refine:
            water, centres = refine(canvas, evidence, self.model, self.peephole, watch, step)
        else:
            water, centres = unrefined(evidence), np.empty((0, 2))
        tracked = TrackedMap(water)
        if step:
            watch.lap("link")
            tracked = self._tracker.update(water, step)
            watch.lap("track")
        lines, doubts = trace_lines(
            tracked.water, self.peephole, self._calibration, self._threshold
        )
        new_land = (tracked.new_land + 0.5) * CELL - 0.5
        if tracked.lasting is not None:
            lasted = sample(tracked.lasting, doubts / CELL)
            doubts, new_land = doubts[lasted], np.concatenate([new_land, doubts[~lasted]])
        return _Findings(lines, centres, tracked.water.logits, doubts, new_land, tracked.lasting)

    def _exhaustive_search(self, canvas: Array, evidence: Array, watch: Stopwatch) -> _Findings:
        lines, centres = exhaustive_search(
            canvas, evidence, self.model, self.peephole, self._threshold, watch
        )
        return _Findings(lines, centres, evidence)

    def _in_frame(
        self, status: Status, found: _Findings, canvas: tuple[int, int], frame: tuple[int, int]
    ) -> Waterline:
        def moved(points: Array) -> Array:
            return rescale_points(points, canvas, frame).clip(0, np.array(frame, np.float32) - 1)

        half = self.peephole.on_canvas(self.peephole.recognizing_field) / 2
        corners = [moved(found.peephole_centres - 0.5 + offset) for offset in (-half, half)]
        return Waterline(
            status,
            *frame,
            polylines=tuple(Polyline(moved(line.points), line.confidences) for line in found.lines),
            peepholes=np.hstack(corners),
            doubts=moved(found.doubts),
            water=found.water,
            new_land=moved(found.new_land),
            lasting=found.lasting,
        )


def _outside(mask: IgnoreMask, found: _Findings, size: tuple[int, int]) -> _Findings:
    return replace(
        found,
        lines=mask.lines_left(found.lines, size),
        doubts=found.doubts[mask.keeps(found.doubts, size)],
        new_land=found.new_land[mask.keeps(found.new_land, size)],
    )


def _as_bgr(image: Array) -> Array:
    if image.shape[2:] == (3,):
        return image
    return cv2.cvtColor(
        image, cv2.COLOR_BGRA2BGR if image.shape[2:] == (4,) else cv2.COLOR_GRAY2BGR
    )
