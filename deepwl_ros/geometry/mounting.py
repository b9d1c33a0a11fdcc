"""Where the camera and the IMU are on the boat: from the settings, or from TF."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.pose import UP, Pose, camera_rotation
from deepwl_ros.geometry.upright import turns_to_upright

STEEPEST_TILT = 45  # degrees

# The 4x4 matrix from a source frame to a target frame, given (target, source).
Transforms = Callable[[str, str], Array]


@dataclass(frozen=True)
class Mounting:
    settings: Settings
    transforms: Transforms | None = None

    def __post_init__(self) -> None:
        if self.settings.mounting == "tf" and self.transforms is None:
            raise InputError("mounting is tf, but no transforms are given; set camera_height")

    def camera(self, frame_id: str) -> Pose:
        """On a level boat."""
        matrix = self._from_tf(frame_id)
        if matrix is None:
            return Pose.from_settings(self.settings)
        # A camera's body frame has z up, and taken as optical it would stare at the sky.
        if matrix[2, 2] > math.sin(math.radians(STEEPEST_TILT)):
            raise InputError(f"z of {frame_id} points up; stamp frames with the optical frame")
        return Pose(matrix[:3, :3], matrix[:3, 3] + self.settings.base_height * UP)

    def turns(self, frame_id: str) -> int:
        """The quarter turns that set its frames upright, or 0 while TF does not say."""
        if self.settings.mounting == "parameters":
            return turns_to_upright(camera_rotation(self.settings))
        try:
            return turns_to_upright(self.camera(frame_id).rotation)
        except InputError:
            return 0

    def boats_up(self, imus_up: Array, frame_id: str) -> Array:
        matrix = self._from_tf(frame_id)
        up = imus_up if matrix is None else matrix[:3, :3] @ imus_up
        if up[2] < math.cos(math.radians(STEEPEST_TILT)):
            raise InputError(
                f"the IMU says that the boat leans over {STEEPEST_TILT} degrees; its axes must be "
                "x forward and z up, or be in TF"
            )
        return up

    def _from_tf(self, frame_id: str) -> Array | None:
        if self.transforms and self.settings.mounting == "tf":
            return self.transforms(self.settings.base_frame, frame_id)
        return None
