"""Collects calibration, mounting and attitude, and turns waterlines into ranges.

The node and the bag reader both feed this, so they give the same metres.
"""

import math
from collections.abc import Callable
from typing import Any

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.attitude import AttitudeHistory
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import UP, Pose
from deepwl_ros.geometry.ranges import Ranges, longest_range, measure
from deepwl_ros.io.readers.topics import info_topic

STEEPEST_TILT = 45  # degrees
MOST_SIZES = 8

# The 4x4 matrix from a source frame to a target frame, given (target, source).
Transforms = Callable[[str, str], Array]


class Rangefinder:
    def __init__(self, settings: Settings, image_topic: str, transforms: Transforms) -> None:
        self.settings, self._image_topic, self._transforms = settings, image_topic, transforms
        self.attitude = AttitudeHistory()
        # By size, because frames of the old size may still be on their way after a change.
        self._cameras: dict[tuple[int, int], Camera] = {}
        self._info_fault = f"no CameraInfo has come on {info_topic(image_topic)}"
        self._range_max = settings.max_range

    def add_info(self, info: Any) -> None:
        # image_proc's names say that the lens is already undone.
        name = self._image_topic.removesuffix("/compressed").rpartition("/")[2]
        try:
            camera = Camera.from_info(info, rectified="rect" in name.split("_"))
        except InputError as error:
            self._cameras, self._info_fault = {}, str(error)
            return
        if self._cameras.get(camera.size) != camera:
            recent = list(self._cameras.items())[-MOST_SIZES:]
            self._cameras = dict([*recent, (camera.size, camera)])

    def unknown(self) -> Ranges:
        return Ranges(self._range_max)

    def measure(self, waterline: Waterline, stamp: int, frame_id: str) -> Ranges:
        """Raises InputError with what is missing, rather than invent a metre."""
        mounting = self._mounting(frame_id)
        camera = self._camera((waterline.width, waterline.height))
        pose = mounting.tilted(self._up(stamp))
        self._range_max = longest_range(camera, mounting.position[2], self.settings)
        return measure(waterline, camera, pose, self._range_max, self.settings)

    def _camera(self, size: tuple[int, int]) -> Camera:
        if not self._cameras:
            raise InputError(self._info_fault)
        if size not in self._cameras:
            raise InputError(
                "CameraInfo describes {}x{} frames, but they are {}x{}; calibrate at that "
                "size".format(*list(self._cameras)[-1], *size)
            )
        return self._cameras[size]

    def _mounting(self, frame_id: str) -> Pose:
        settings = self.settings
        if not settings.wants_metres:
            raise InputError("the mounting is not given; set camera_height, or mounting: tf")
        if settings.mounting == "parameters":
            return Pose.from_settings(settings)
        matrix = self._transforms(settings.base_frame, frame_id)
        # A camera's body frame has z up, and taken as optical it would stare at the sky.
        if matrix[2, 2] > math.sin(math.radians(STEEPEST_TILT)):
            raise InputError(f"z of {frame_id} points up; stamp frames with the optical frame")
        return Pose(matrix[:3, :3], matrix[:3, 3] + settings.base_height * UP)

    def _up(self, stamp: int) -> Array:
        settings = self.settings
        if settings.attitude == "level":
            return UP
        up = self.attitude.up_at(stamp)
        if settings.mounting == "tf":
            up = self._transforms(settings.base_frame, self.attitude.frame_id)[:3, :3] @ up
        if up[2] < math.cos(math.radians(STEEPEST_TILT)):
            raise InputError(
                f"the IMU says that the boat leans over {STEEPEST_TILT} degrees; its axes must be "
                "x forward and z up, or be in TF"
            )
        return up
