"""Looks along each bearing in a frame's maps, from the boat outwards."""

import math
from dataclasses import dataclass

import numpy as np

from deepwl_ros.core.imaging import Array, rescale_points, size_of
from deepwl_ros.core.result import Waterline
from deepwl_ros.detection.tracing import sample
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose

PROBES = 64  # along each bearing
SPECK = 3  # probes. Land at the foot of the frame that ends sooner may be a wave, so it must last.
STEEPEST = math.pi / 3  # below the horizon


@dataclass(frozen=True)
class BearingViews:
    """What the camera sees along each bearing. Lengths are metres from the boat's origin."""

    land_at_foot: Array  # where the bearing comes into view, if that is on land; or infinity
    # To where it shows nothing but water, if it comes into view in the nearer half; or 0.
    water_to: Array
    broken_at: Array  # the next probe after that
    covered: Array  # whether the lens is covered where it should come into view


def probe(
    waterline: Waterline, camera: Camera, pose: Pose, bearings: Array, range_max: float
) -> BearingViews:
    count = len(bearings)
    views = BearingViews(
        np.full(count, np.inf), np.zeros(count), np.zeros(count), np.zeros(count, bool)
    )
    if waterline.water is None or waterline.watched is None:
        return views

    directions, height = _directions(bearings), pose.position[2]
    abeam = (directions @ pose.position[:2]).clip(0, 0.9 * range_max)  # of the camera

    def look(bins: Array, fractions: Array) -> tuple[Array, Array, Array]:
        # Even steps of the angle below the horizon are about even steps in the frame.
        lowest = np.arctan2(height, range_max - abeam[bins, None])
        angles = lowest + (np.maximum(STEEPEST, lowest) - lowest) * (1 - fractions)
        reaches = abeam[bins, None] + height / np.tan(angles)
        places = (directions.T[:, bins, None] * reaches).reshape(2, -1).T
        pixels = camera.pixels(pose.rays_to(places))
        inside = camera.contains(pixels)
        return reaches, np.where(inside[:, None], pixels, 0), inside.reshape(reaches.shape)

    bins = np.flatnonzero(look(np.arange(count), np.array([0.5, 1]))[2].any(axis=1))
    reaches, pixels, inside = look(bins, np.linspace(0, 1, PROBES))

    def along(values: Array) -> Array:
        cells = rescale_points(pixels, camera.size, size_of(values))
        return sample(values, cells).reshape(-1, PROBES)

    water, seen = along(waterline.water) > 0, inside & along(waterline.watched)
    rows, entry = np.arange(len(bins)), seen.argmax(axis=1)
    in_view, entered = seen.any(axis=1), np.logical_or.accumulate(seen, axis=1)
    if waterline.covered is not None:
        views.covered[bins] = (inside & ~entered & along(waterline.covered)).any(axis=1)
    foot = reaches[rows, entry]
    on_land = in_view & ~water[rows, entry]
    if waterline.lasting is not None:
        is_speck = water[rows, np.minimum(entry + SPECK, PROBES - 1)]
        on_land &= along(waterline.lasting)[rows, entry] | ~is_speck
    views.land_at_foot[bins] = np.where(on_land, foot, np.inf)

    broken = entered & ~(seen & water)
    whole, first_break = ~broken.any(axis=1), broken.argmax(axis=1)
    near_enough = foot <= (range_max + abeam[bins]) / 2
    proven = in_view & water[rows, entry] & near_enough & ~views.covered[bins]
    views.water_to[bins] = proven * np.where(whole, range_max, reaches[rows, first_break - 1])
    views.broken_at[bins] = proven * np.where(whole, range_max, reaches[rows, first_break])
    return views


def looks_above(camera: Camera, pose: Pose, bearings: Array, degrees: float) -> Array:
    """Whether the frame reaches that far above the horizon, on each bearing."""
    rise = np.full(len(bearings), math.tan(math.radians(degrees)))
    rays = np.column_stack([_directions(bearings), rise]) @ pose.rotation
    return camera.shows(rays)


def _directions(bearings: Array) -> Array:
    return np.column_stack([np.cos(bearings), np.sin(bearings)])
