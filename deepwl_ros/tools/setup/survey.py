"""One pass over a recording, which keeps only what set-up needs."""

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, rescale_points, shrink, size_of
from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.result import Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import camera_rotation
from deepwl_ros.geometry.upright import (
    turned_camera,
    turned_image,
    turned_waterline,
    turns_to_upright,
)
from deepwl_ros.io.readers.ahead import prepared_ahead
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import IMU, TopicSelection
from deepwl_ros.io.recorded import RecordedPipeline
from deepwl_ros.io.sensor_feed import imu_sample
from deepwl_ros.tools.setup.far_line import line_plane
from deepwl_ros.tools.setup.flow import Flow, follow_corners
from deepwl_ros.tools.setup.hull import HullFinder

SHORTEST_STEP, LONGEST_STEP = 0.08, 0.5  # seconds between two frames that are compared
IMU_STEP = 0.008  # the least between two samples that are kept
FLOW_SCALE = 0.45
ROWS_ABOVE_WATER = 5  # so that no ripple or reflection is in a corner's window


@dataclass(frozen=True)
class View:
    """A frame, turned upright."""

    time: float
    image: Array  # no larger than the detector needs
    as_sent: Reduced
    waterline: Waterline
    grey: Array

    @property
    def bank(self) -> Array:
        """Where `grey` has no water above it."""
        water = cv2.resize(np.asarray(self.waterline.water), size_of(self.grey)) > 0
        near_water = cv2.dilate(water.view(np.uint8), np.ones((2 * ROWS_ABOVE_WATER + 1, 1)))
        return np.asarray(np.maximum.accumulate(near_water, axis=0) == 0)


class Survey:
    """All that it holds is of the upright picture."""

    def __init__(self, settings: Settings) -> None:
        self._recorded = RecordedPipeline(replace(settings, track=False))
        self.turns = turns_to_upright(camera_rotation(settings))
        self.hull, self.has_imu, self.camera_fault = HullFinder(), False, ""
        self.camera: Camera | None = None
        self.flows: list[Flow] = []  # as rays
        self.line_planes: list[Array] = []
        self.clearest: View | None = None
        self._last: View | None = None
        self._attitudes = array("d")

    @property
    def attitudes(self) -> Array:
        """Rows of time, x, y, z, w."""
        return np.reshape(self._attitudes, (-1, 5))

    def frames(self, source: Path, choice: TopicSelection) -> Iterator[Frame]:
        """The frames to `add`. Another thread reads them, and runs the scout on them."""
        working = self._recorded.pipeline.working_size
        frames = read_frames(source, choice, spacing=SHORTEST_STEP, working=working)
        return prepared_ahead(frames, [self._recorded.look_ahead])

    def add(self, frame: Frame) -> None:
        self._add_attitudes(frame)
        time = frame.time if frame.is_still else frame.stamp_or_time_ns / NANOSECONDS
        waterline = self._recorded.detect(frame).waterline
        if frame.picture is None or waterline is None or waterline.water is None:
            return
        try:
            self.camera = turned_camera(
                self._recorded.pipeline.camera_for(frame.picture.size), self.turns
            )
        except InputError as error:
            self.camera_fault = str(error)
        image = turned_image(frame.picture.image, self.turns)
        grey = cv2.cvtColor(shrink(image, FLOW_SCALE), cv2.COLOR_BGR2GRAY)
        upright = turned_waterline(waterline, self.turns)
        self._add_view(View(time, image, frame.picture, upright, grey))

    def _add_attitudes(self, frame: Frame) -> None:
        for sample in (imu_sample(e.message) for e in frame.sensor_messages if e.kind == IMU):
            self.has_imu = True
            is_due = not self._attitudes or abs(sample.time - self._attitudes[-5]) > IMU_STEP
            if is_due and sample.orientation and 0.9 < math.hypot(*sample.orientation) < 1.1:
                self._attitudes.extend((sample.time, *sample.orientation))

    def _add_view(self, view: View) -> None:
        last, self._last = self._last, view
        if last and last.as_sent.size != view.as_sent.size:
            raise InputError("the frames change size; record one camera at one size")
        if not self.clearest or view.waterline.confidence > self.clearest.waterline.confidence:
            self.clearest = view
        if self.camera:
            self.line_planes.append(line_plane(view.waterline, self.camera))
        if not (last and 0 < view.time - last.time <= LONGEST_STEP):
            return
        if followed := follow_corners(last.grey, view.grey, last.bank):
            pan = np.median(followed[1][:, 0] - followed[0][:, 0]) / view.grey.shape[1]
            self.hull.add(view.image, np.asarray(view.waterline.water), float(pan))
            if self.camera:
                pixels = (rescale_points(e, size_of(view.grey), self.camera.size) for e in followed)
                before, after = map(self.camera.rays, pixels)
                known = np.isfinite(before + after).all(axis=1)
                if known.any():
                    self.flows.append(Flow((last.time, view.time), before[known], after[known]))
