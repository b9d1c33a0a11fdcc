"""Solid things stood on a real frame, in true perspective, by other code than training's.

The camera is 1 m up and level with the horizon's row, and sees 70 degrees across.
"""

import math

import cv2
import numpy as np

from deepwl_ros import Settings
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.ranges import longest_range, measure

AHEAD = 180  # the bin of bearing 0
SETTINGS = Settings(camera_height=1)


def plain(x, z):
    return (150, 152, 155) + 6 * np.sin(1.7 * x + 2 * z)[..., None]


def brick(x, z):
    course = np.floor(z / 0.075)
    mortar = (z % 0.075 < 0.012) | ((x + 0.11 * course) % 0.22 < 0.012)
    return np.where(mortar[..., None], (165, 170, 172), (55, 75, 140))


def plank(x, z):
    gap = x % 0.15 < 0.01
    tone = 1 + 0.12 * np.sin(37 * np.floor(x / 0.15))
    return np.where(gap[..., None], (25, 30, 35), tone[..., None] * (70, 100, 125))


def dark(x, z):
    return np.broadcast_to((28.0, 27, 26), (*x.shape, 3))


def bark(x, z):
    return (40, 58, 75) * (0.7 + 2.5 * z + 0.1 * np.sin(90 * z + 4 * np.sin(5 * x)))[..., None]


class Stage:
    def __init__(self, frame):
        self.image = frame.image
        height, width = frame.water.shape
        self.horizon = np.flatnonzero(frame.water.mean(axis=1) > 0.01)[0] - 0.01 * height
        self.focal = width / 2 / math.tan(math.radians(35))
        self.camera = Camera((width, height), (self.focal,) * 2, ((width - 1) / 2, self.horizon))

    def with_thing(self, paint, distance, width, height, seed=0):
        """Square on, dead ahead, with a dim mirror image and the sensor's noise. In metres."""
        rows, columns = np.indices(self.image.shape[:2])
        x = (columns - self.camera.centre[0]) * distance / self.focal
        z = 1 - (rows - self.horizon) * distance / self.focal
        solid = (np.abs(x) < width / 2) & (z >= 0) & (z < height)
        swayed = x + 0.05 * z * np.sin(0.9 * rows)
        mirrored = (np.abs(swayed) < width / 2) & (z < 0) & (z > -height)
        picture = self.image.astype(float)
        picture[mirrored] = 0.6 * picture[mirrored] + 0.3 * paint(swayed[mirrored], -z[mirrored])
        noise = np.random.default_rng(seed).normal(0, 3, (solid.sum(), 1))
        picture[solid] = paint(x[solid], z[solid]) + noise
        return cv2.convertScaleAbs(picture.clip(0))

    def ranges(self, waterline):
        range_max = longest_range(self.camera, 1, SETTINGS)
        return measure(waterline, self.camera, Pose.from_settings(SETTINGS), range_max, SETTINGS)

    def sees(self, waterline, distance, width):
        """Whether nine in ten bearings to the middle of the thing hold about its range, or less."""
        spread = min(25, int(np.degrees(0.35 * width / distance)))
        bearings = np.arange(-spread, spread + 1)
        foot = self.focal / (len(self.image) - self.horizon)
        truth = max(distance, foot) / np.cos(np.radians(bearings))
        return (self.ranges(waterline).scan[AHEAD + bearings] <= 1.3 * truth + 0.2).mean() >= 0.9


# Each with its paint, distance, width and height.
THINGS = {
    "plain wall at 1.5 m": (plain, 1.5, 20, 0.8),
    "plain wall at 3 m": (plain, 3, 20, 0.8),
    "plain wall at 5 m": (plain, 5, 20, 0.8),
    "brick wall at 1.5 m": (brick, 1.5, 20, 0.8),
    "brick wall at 4 m": (brick, 4, 20, 2),
    "plank wall at 1.5 m": (plank, 1.5, 20, 0.8),
    "plank wall at 4 m": (plank, 4, 20, 0.8),
    "dark box at 5 m": (dark, 5, 0.5, 0.5),
    "log at 6 m": (bark, 6, 2, 0.2),
}
