"""What the boat is told: the scan of a labelled frame, against the ranges that its mask gives.

Labelled frames seldom come with a calibration, so every frame is given the same camera, tilted
until its horizon lies just over the farthest water.
"""

import math
from collections import Counter

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.core.result import Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.tracing import sample
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.ranges import BEARINGS, longest_range, measure

CAMERA_HEIGHT, FIELD_OF_VIEW = 1.0, math.radians(70)
JUDGED = np.abs(BEARINGS) < math.radians(32.5)
NEAR, VERY_NEAR = 10.0, 5.0  # metres
CRASH_BINS = 10
REACHES = np.geomspace(0.3, 40, 400)
EDGE_SHARE = 0.015  # of the frame's height, in which masks are unreliable
# Each figure is a share of another count.
SHARES = {
    "near_seen": "near",
    "near_unknown": "near",
    "near_wrong": "near",
    "phantom": "far",
    "open": "far",
    "crashes": "scans",
}


def count_bearings(water: Array, waterline: Waterline) -> Counter[str]:
    """The counts that SHARES names, for one frame."""
    camera, settings = _assumed_camera(water)
    pose, range_max = Pose.from_settings(settings), longest_range(camera, CAMERA_HEIGHT, settings)
    whole = measure(waterline, camera, pose, range_max, settings).scan
    scan, truth = whole[JUDGED], _true_ranges(water, camera, pose)
    # A range may fall in the next bin, and the edge of a near thing may spill into far ones.
    nearby = np.fmin(whole, np.fmin(np.roll(whole, 1), np.roll(whole, -1)))[JUDGED]
    near, far = truth <= NEAR, _all_within(truth > NEAR, 5, past_the_ends=1)
    seen = near & (nearby <= 1.3 * truth + 0.2)
    missed = near & ~seen
    bearings = {
        "near": near,
        "near_seen": seen,
        "near_unknown": missed & np.isnan(scan),
        "near_wrong": missed & ~np.isnan(scan),
        "far": far,
        "phantom": far & (scan < VERY_NEAR),
        "open": far & (scan >= VERY_NEAR),
    }
    crashes = _all_within(missed & (truth <= VERY_NEAR), CRASH_BINS, past_the_ends=0).any()
    counts = {name: int(flags.sum()) for name, flags in bearings.items()}
    return Counter(counts | {"scans": 1, "crashes": int(crashes)})


def _assumed_camera(water: Array) -> tuple[Camera, Settings]:
    width, height = size_of(water)
    focal, centre = width / 2 / math.tan(FIELD_OF_VIEW / 2), ((width - 1) / 2, (height - 1) / 2)
    wet = water.mean(axis=1) > 0.01
    horizon = wet.argmax() - 0.01 * height if wet.any() else 0.4 * height
    pitch = math.degrees(math.atan2(centre[1] - horizon, focal))
    settings = Settings(camera_height=CAMERA_HEIGHT, camera_pitch=pitch)
    return Camera((width, height), (focal, focal), centre), settings


def _true_ranges(water: Array, camera: Camera, pose: Pose) -> Array:
    """Metres to the first land on each judged bearing; inf with none, and NaN out of view."""
    directions = np.column_stack([np.cos(BEARINGS[JUDGED]), np.sin(BEARINGS[JUDGED])])
    pixels = camera.pixels(pose.rays_to((directions[:, None] * REACHES[:, None]).reshape(-1, 2)))
    edge = EDGE_SHARE * len(water)
    inside = np.asarray(((pixels >= (edge, 0)) & (pixels < np.subtract(camera.size, edge))).all(1))
    land = (inside & ~sample(water, np.nan_to_num(pixels))).reshape(-1, len(REACHES))
    beyond = np.where(inside.reshape(land.shape)[:, -1], np.inf, np.nan)
    return np.where(land.any(axis=1), REACHES[land.argmax(axis=1)], beyond)


def _all_within(flags: Array, count: int, past_the_ends: int) -> Array:
    """Where `count` flags in a row are all set."""
    row, window = flags.view(np.uint8)[None], np.ones((1, count), np.uint8)
    kept = cv2.erode(row, window, borderType=cv2.BORDER_CONSTANT, borderValue=(past_the_ends,))
    return np.asarray(kept[0] > 0)
