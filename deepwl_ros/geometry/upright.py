"""A camera that is mounted upside down or on its side.

The networks know only upright pictures, so frames are turned first. Turns are quarter turns
anticlockwise, as `np.rot90` counts them.
"""

import math
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Polyline, Waterline
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.viewpoint import Viewpoint

ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
# One turn takes the optical frame's x, y to y, -x.
QUARTER = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], float)


def turns_to_upright(rotation: Array) -> int:
    """For an optical frame with this rotation on the boat."""
    right, down = rotation[2, :2]  # where up points in the picture
    return round(math.atan2(right, -down) / (math.pi / 2)) % 4


def turned_image(image: Array, turns: int) -> Array:
    return cv2.rotate(image, ROTATIONS[turns]) if turns else image


def turned_pose(pose: Pose, turns: int) -> Pose:
    return Pose(pose.rotation @ np.linalg.matrix_power(QUARTER.T, turns), pose.position)


@lru_cache(maxsize=8)  # a Camera keeps tables that are slow to make
def turned_camera(camera: Camera, turns: int) -> Camera:
    for _ in range(turns):
        distortion = camera.distortion
        if camera.lens != "equidistant" and len(distortion) > 2:
            k1, k2, p1, p2 = (*distortion, 0.0)[:4]
            distortion = (k1, k2, -p2, p1, *distortion[4:])
        x, y = _turned_points(np.array([camera.centre]), camera.size[0])[0].tolist()
        camera = Camera(camera.size[::-1], camera.focal[::-1], (x, y), camera.lens, distortion)
    return camera


def turned_viewpoint(view: Viewpoint, turns: int) -> Viewpoint:
    return Viewpoint(
        turned_camera(view.camera, turns), turned_pose(view.pose, turns), view.range_max
    )


def turned_waterline(waterline: Waterline, turns: int) -> Waterline:
    for _ in range(turns):
        waterline = _turned_once(waterline)
    return waterline


def _turned_once(waterline: Waterline) -> Waterline:
    width = waterline.width
    corners = _turned_points(waterline.peepholes.reshape(-1, 2), width).reshape(-1, 2, 2)
    return replace(
        waterline,
        width=waterline.height,
        height=width,
        polylines=tuple(
            Polyline(_turned_points(line.points, width), line.confidences)
            for line in waterline.polylines
        ),
        peepholes=np.sort(corners, axis=1).reshape(-1, 4),
        doubts=_turned_points(waterline.doubts, width),
        new_land=_turned_points(waterline.new_land, width),
        water=_turned_map(waterline.water),
        watched=_turned_map(waterline.watched),
        covered=_turned_map(waterline.covered),
        lasting=_turned_map(waterline.lasting),
    )


def _turned_points(points: Array, width: int) -> Array:
    return np.column_stack([points[:, 1], width - 1 - points[:, 0]])


def _turned_map(cells: Array | None) -> Array | None:
    return None if cells is None else np.rot90(cells)
