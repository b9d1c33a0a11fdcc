"""Exact geometry for tests, projected by OpenCV rather than by the code under test."""

from types import SimpleNamespace

import cv2
import numpy as np

from deepwl_ros import Polyline, Status, Waterline
from deepwl_ros.core.sensors import ImuSample

SIZE = (1440, 1080)
LENSES = {
    "plumb_bob": [-0.28, 0.09, 0.002, -0.001, -0.01],
    "rational_polynomial": [0.6, 0.05, 0.001, 0.002, 0.001, 0.95, 0.2, 0.01],
    "equidistant": [-0.03, 0.01, -0.004, 0.001],
}


def info_fields(lens="plumb_bob", d=(), size=SIZE):
    f, cx, cy = 0.6 * size[0], size[0] / 2 - 7, size[1] / 2 + 5
    return {
        "width": size[0],
        "height": size[1],
        "distortion_model": lens,
        "d": np.array(d, float),
        "k": np.array([f, 0, cx, 0, 1.01 * f, cy, 0, 0, 1]),
        "r": np.eye(3).ravel(),
        "p": np.array([0.9 * f, 0, cx, 0, 0, 0.9 * f, cy, 0, 0, 0, 1, 0]),
        "binning_x": 0,
        "binning_y": 0,
    }


def info(*arguments, roi=(0, 0, 0, 0), **changes):
    region = SimpleNamespace(
        **dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
    )
    return SimpleNamespace(**info_fields(*arguments) | changes, roi=region)


def quaternion(roll=0.0, pitch=0.0, yaw=0.0):
    """x, y, z, w for degrees about the fixed axes."""
    (cr, cp, cy), (sr, sp, sy) = (
        f(np.radians([roll, pitch, yaw]) / 2).tolist() for f in (np.cos, np.sin)
    )
    return {
        "x": sr * cp * cy - cr * sp * sy,
        "y": cr * sp * cy + sr * cp * sy,
        "z": cr * cp * sy - sr * sp * cy,
        "w": cr * cp * cy + sr * sp * sy,
    }


def imu(seconds, *angles, **changes):
    """Of a boat that rests at these degrees of roll, pitch and yaw."""
    gravity = 9.81 * rotation(*(*angles, 0, 0)[:3])[2]
    fields = {"orientation": list(quaternion(*angles).values()), "acceleration": gravity}
    return ImuSample(seconds, **{**fields, "frame_id": "imu", **changes})


def rotation(roll, pitch, yaw=0.0):
    x, y, z, w = quaternion(roll, pitch, yaw).values()
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def project(places, camera_info, tilt=(0, 0), position=(0, 0, 1), mounted=(0, 0, 0)):
    """The pixels of x, y on the water, and which of them are in the frame."""
    on_boat = np.column_stack([places, np.zeros(len(places))]) @ rotation(*tilt) - position
    ahead, left, up = (on_boat @ rotation(*mounted)).T
    optical = np.column_stack([-left, -up, ahead])[:, None]
    lens = cv2.fisheye if camera_info.distortion_model == "equidistant" else cv2
    d = camera_info.d if len(camera_info.d) else np.zeros(4)
    pixels = lens.projectPoints(optical, np.zeros(3), np.zeros(3), camera_info.k.reshape(3, 3), d)[
        0
    ][:, 0]
    inside = (pixels >= 0).all(axis=1) & (pixels < SIZE).all(axis=1)
    return pixels, inside & (np.hypot(left, up) < 1.3 * ahead)


def waterline_of(*lines, water=None, **fields):
    """With a map in which all below the highest line is water, unless `water` is given."""
    if water is None:
        water = np.full(SIZE[::-1], -1, np.float32)
        water[int(min(line[:, 1].min() for line in lines)) :] = 1
    polylines = tuple(Polyline(line, np.full(len(line), 0.9)) for line in lines)
    fields = {"watched": np.ones((64, 96), bool), **fields}
    return Waterline(Status.LINE_FOUND, *SIZE, polylines, water=water, **fields)
