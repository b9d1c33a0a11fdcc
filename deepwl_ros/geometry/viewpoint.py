"""How the camera stood over the water when it took one frame."""

import math
from dataclasses import dataclass

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.ranges import BEARINGS

AHEAD = math.radians(10)  # the way ahead reaches this far to each side
EDGE = math.radians(5)  # a bow nearer than this to the edge of the view is not in view


@dataclass(frozen=True)
class Viewpoint:
    """`nearest_water` and `heading` are for an upright picture."""

    camera: Camera
    pose: Pose
    range_max: float

    def shows(self, places: Array) -> Array:
        """Whether each x, y on the water is inside the frame."""
        return self.camera.shows(self.pose.rays_to(places))

    @property
    def nearest_water(self) -> float:
        """Metres from under the camera to the water at the foot of the frame."""
        width, height = self.camera.size
        (foot,) = self.pose.on_water(self.camera.rays(np.array([[width / 2, height - 1]])))
        return math.dist(foot, self.pose.position[:2])

    @property
    def heading(self) -> float:
        """In radians: the bow's bearing, or the camera's own if it looks elsewhere."""
        x, y, _ = self.pose.rotation[:, 2]
        bearing = math.atan2(y, x)
        half_view = math.atan2(self.camera.size[0] / 2, self.camera.focal[0])
        return 0.0 if abs(bearing) < half_view - EDGE else bearing

    @property
    def way_ahead(self) -> Array:
        """Whether each of BEARINGS is about the heading."""
        return np.asarray(np.cos(BEARINGS - self.heading) > math.cos(AHEAD))
