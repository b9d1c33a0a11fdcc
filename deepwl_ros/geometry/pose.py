"""Where the camera is over the water. Axes are REP 103's: x forward, y left, z up."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings

OPTICAL_AXES = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], float)
UP = np.array([0.0, 0.0, 1.0])
LOWEST_CAMERA = 0.05  # metres
FAR = 1e4  # metres: stands for the horizon


def turn(roll: float, pitch: float, yaw: float) -> Array:
    """The rotation by radians about the fixed x, y and z axes, in that order."""
    x, y, z = (cv2.Rodrigues(axis)[0] for axis in np.diag([roll, pitch, yaw]).astype(float))
    return np.asarray(z @ y @ x)


def camera_rotation(settings: Settings) -> Array:
    """From the optical frame to the boat's."""
    angles = np.radians([settings.camera_roll, settings.camera_pitch, settings.camera_yaw])
    return np.asarray(turn(*angles) @ OPTICAL_AXES)


def rotation_of(quaternion: Any) -> Array:
    axis = np.array([quaternion.x, quaternion.y, quaternion.z], float)
    sine = float(np.linalg.norm(axis))
    if not 0.9 < math.hypot(sine, quaternion.w) < 1.1:
        raise InputError("a transform's quaternion is not of unit length; mend it in TF")
    return np.asarray(cv2.Rodrigues(axis * 2 * math.atan2(sine, quaternion.w) / (sine or 1))[0])


def matrix_of(transform: Any) -> Array:
    """A geometry_msgs/Transform as a 4x4 matrix."""
    matrix, offset = np.eye(4), transform.translation
    matrix[:3] = np.column_stack([rotation_of(transform.rotation), (offset.x, offset.y, offset.z)])
    return matrix


@dataclass(frozen=True)
class Pose:
    """The optical frame. `position` is from the point on the water under the boat's origin."""

    rotation: Array
    position: Array

    def __post_init__(self) -> None:
        if self.position[2] < LOWEST_CAMERA:
            raise InputError(
                f"the camera comes out {self.position[2]:.2f} m above the water; check its mounting"
            )

    @classmethod
    def from_settings(cls, settings: Settings) -> "Pose":
        position = np.array([settings.camera_x, settings.camera_y, settings.camera_height])
        return cls(camera_rotation(settings), position)

    def tilted(self, up: Array) -> "Pose":
        """On a boat in whose own frame `up` points up, with the boat's heading kept as x."""
        tilt = turn(math.atan2(up[1], up[2]), math.atan2(-up[0], math.hypot(up[1], up[2])), 0)
        return Pose(tilt @ self.rotation, tilt @ self.position)

    def on_water(self, rays: Array) -> Array:
        """(N, 2) of x, y where rays meet the water. One at or above the horizon ends `FAR` off."""
        level = rays @ self.rotation.T
        height = self.position[2]
        fall = np.maximum(-level[:, 2], np.hypot(level[:, 0], level[:, 1]) * height / FAR)
        return np.asarray(self.position[:2] + level[:, :2] * (height / fall)[:, None])

    def rays_to(self, places: Array) -> Array:
        # Stored column by column, on which NumPy is several times as fast.
        on_surface = np.stack([*places.T, np.zeros(len(places))])
        return np.asarray((self.rotation.T @ (on_surface - self.position[:, None])).T)
