"""A boat on a drawn river whose sensors go wrong, as messages for a bag or for the live node."""

import itertools
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from scenes import imu
from support import noisy, river

from deepwl_ros.io.typestore import typestore

SIZE, FOCAL = (480, 360), 343.0
RIVER, WATER = river(SIZE)
# The horizon lies just above the farthest water.
HORIZON = WATER.any(axis=1).argmax() - 3
PITCH = float(np.degrees(np.arctan2(SIZE[1] / 2 - HORIZON, FOCAL)))
MOUNTING = {"camera_height": 1.0, "camera_pitch": round(PITCH, 2)}
TOPICS = {
    "/imu/data": "sensor_msgs/msg/Imu",
    "/camera/camera_info": "sensor_msgs/msg/CameraInfo",
    "/camera/image_raw": "sensor_msgs/msg/Image",
}
# As camera_calibration lays it out.
OST_YAML = """image_width: 480
image_height: 360
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [343.  ,   0.  , 240.  ,
           0.  , 343.  , 180.  ,
           0.  ,   0.  ,   1.  ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.010000, 0.000000, 0.000010, 0.000000, 0.000000]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1., 0., 0., 0., 1., 0., 0., 0., 1.]
projection_matrix:
  rows: 3
  cols: 4
  data: [340., 0., 240., 0., 0., 341., 180., 0., 0., 0., 1., 0.]
"""
_seeds = itertools.count()


@dataclass(frozen=True)
class Moment:
    """What the sensors send for one frame. By default they are sound."""

    stamp: float
    imu_stamp: float
    image: np.ndarray = field(default_factory=lambda: noisy(RIVER, next(_seeds)))
    frame_id: str = "bow"
    k: tuple = (FOCAL, 0, SIZE[0] / 2, 0, FOCAL, SIZE[1] / 2, 0, 0, 1)
    stated_pitch: float = 0.0  # by the IMU's orientation
    felt_pitch: float = 0.0  # by its gravity
    has_imu: bool = True
    truncated: bool = False


def _taped(image, grey):
    return np.vstack([image[: SIZE[1] // 2], np.full_like(image[SIZE[1] // 2 :], grey)])


def _clocked(index):
    return cv2.putText(RIVER.copy(), f"12:00:{index:02d}", (8, 24), 0, 0.7, (255, 255, 255), 2)


# The words that must name each fault, and what it changes in frame `i`, which is sent at `now`,
# of a fault that began at `start`.
FAULTS = {
    "IMU 15 degrees off": (
        "above the horizon",
        lambda **_: {"stated_pitch": -15, "felt_pitch": -15},
    ),
    "orientation stuck": ("orientation never changes", lambda **_: {"felt_pitch": 4}),
    "IMU dead": ("nearest Imu message", lambda **_: {"has_imu": False}),
    "IMU's stamps still": ("IMU's stamps stand still", lambda start, **_: {"imu_stamp": start}),
    "camera's stamps still": ("frames' stamps stand still", lambda start, **_: {"stamp": start}),
    "both stamps still": (
        "frames' stamps stand still",
        lambda start, **_: {"stamp": start, "imu_stamp": start},
    ),
    "old frames": ("s old", lambda now, **_: {"stamp": now - 10}),
    "another size's centre": (
        "far from the middle",
        lambda **_: {"k": (FOCAL, 0, 120, 0, FOCAL, 90, 0, 0, 1)},
    ),
    "focal length 1": ("focal length of 1", lambda **_: {"k": (1, 0, 240, 0, 1, 180, 0, 0, 1)}),
    "frozen under a clock": ("frozen", lambda i, **_: {"image": _clocked(i)}),
    "two buffers": ("frozen", lambda i, **_: {"image": noisy(RIVER, i % 2)}),
    "two cameras": (
        "cameras share one topic: 'aft'",
        lambda i, **_: {"frame_id": ["aft", "bow"][i % 2]},
    ),
    "taped lens": ("uncover the lens", lambda i, **_: {"image": _taped(noisy(RIVER, i), 128)}),
    "black view": ("uncover the lens", lambda **_: {"image": np.zeros_like(RIVER)}),
    "bad frames": ("truncated", lambda **_: {"truncated": True}),
}


def moment_at(now, fault=None, index=0, start=0.0):
    changes = FAULTS[fault][1](i=index, now=now, start=start) if fault else {}
    return replace(Moment(now, now), **changes)


def serialised(moment):
    """The topic and the bytes of each message."""
    store = typestore()

    def make(kind, *values):
        return store.types[kind.replace("/", "/msg/")](*values)

    def header(seconds, frame_id):
        stamp = make("builtin_interfaces/Time", *divmod(round(seconds * 1e9), 10**9))
        return make("std_msgs/Header", stamp, frame_id)

    (width, height), unstated = SIZE, np.zeros(9)
    camera = header(moment.stamp, moment.frame_id)
    attitude = make(
        "sensor_msgs/Imu",
        header(moment.imu_stamp, "imu"),
        make("geometry_msgs/Quaternion", *imu(0, 0, moment.stated_pitch).orientation),
        unstated,
        make("geometry_msgs/Vector3", 0, 0, 0),
        unstated,
        make("geometry_msgs/Vector3", *imu(0, 0, moment.felt_pitch).acceleration),
        unstated,
    )
    lens = ("plumb_bob", np.zeros(5), np.array(moment.k, float), unstated, np.zeros(12))
    whole = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    pixels = moment.image.ravel()[: 99 if moment.truncated else None]
    messages = [
        attitude if moment.has_imu else None,
        make("sensor_msgs/CameraInfo", camera, height, width, *lens, 0, 0, whole),
        make("sensor_msgs/Image", camera, height, width, "bgr8", 0, 3 * width, pixels),
    ]
    return [
        (topic, bytes(store.serialize_cdr(message, kind)))
        for (topic, kind), message in zip(TOPICS.items(), messages, strict=True)
        if message
    ]
