"""Where the bow points: the IMU's yaw, set against the course that the GPS shows.

The yaw alone is not enough. It counts from magnetic north or east, or from wherever the IMU was
switched on. The course alone is not enough either, because a boat slides sideways.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.track import Track, between

LONGEST_GAP = 0.5  # seconds between two yaws
SHORTEST_LEG, SLOWEST = 5.0, 0.3  # metres, and metres a second; a slower boat may be drifting
STRAIGHT = math.radians(60)  # the most that a leg turns
ASTERN = math.radians(135)
FEWEST_LEGS = 2
SIDEWAYS = math.radians(10)  # by which wind and current may turn a course from the heading
PIVOT = 1.0  # metres from the origin of base_frame, within which the boat turns about a point
LEAST_ERROR, UNCHECKED_ERROR, LARGEST_ERROR = np.radians([2, 5, 30]).tolist()


@dataclass(frozen=True, eq=False)
class Heading:
    """Angles are radians, anticlockwise from east."""

    times: Array
    yaws: Array  # unwrapped
    offset: float  # from the yaw to the heading
    error: float  # that the heading stays within, nine times in ten

    def at(self, times: Array) -> Array:
        """NaN where the IMU was silent."""
        return between(times, self.times, self.yaws, LONGEST_GAP) + self.offset


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """Of the x axis of an orientation."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def find_heading(
    track: Track, times: Array, yaws: Array, offset: float | None = None, antenna_x: float = 0.0
) -> Heading:
    """Raises InputError rather than guess. With no `offset`, the course gives it."""
    times, order = np.unique(times, return_index=True)
    yaws = np.unwrap(yaws[order])
    courses, bows, curvatures = np.reshape(list(_legs(track, times, yaws)), (-1, 3)).T
    if len(courses) < FEWEST_LEGS:
        if offset is None:
            raise InputError(
                "the boat did not go far enough to set the IMU's yaw against the GPS course; "
                "drive 30 m straight, or give --heading-offset"
            )
        return Heading(times, yaws, offset, UNCHECKED_ERROR)

    # In a turn, an antenna that is ahead or astern swings sideways.
    differences = np.exp(1j * (courses - np.arctan(antenna_x * curvatures) - bows))
    # The boat is taken to go ahead for most of the way. Its legs astern say nothing.
    ahead = np.abs(np.angle(differences * differences.mean().conjugate())) < ASTERN
    differences, unseen = differences[ahead], 0.0
    if offset is None:
        offset = float(np.angle(differences.mean()))
        # A drift cancels only between opposite courses, and a skid between opposite turns.
        drift = SIDEWAYS * abs(np.exp(1j * bows[ahead]).mean())
        unseen = math.hypot(drift, PIVOT * curvatures[ahead].mean())
    spread = float(np.quantile(np.abs(np.angle(differences * np.exp(-1j * offset))), 0.9))
    if spread > LARGEST_ERROR or ahead.mean() < 2 / 3:
        raise InputError(
            "the IMU's yaw does not follow the GPS course; it must grow as the boat turns left, "
            "and a --heading-offset must fit it"
        )
    return Heading(times, yaws, offset, max(math.hypot(spread, unseen), LEAST_ERROR))


def _legs(track: Track, times: Array, yaws: Array) -> Iterator[tuple[float, float, float]]:
    """For each nearly straight leg: its course, its mean yaw, and its turn for each metre."""
    start = 0
    for end in range(1, len(track.times)):
        east, north = track.places[end] - track.places[start]
        length, enough = math.hypot(east, north), max(SHORTEST_LEG, 2 * track.errors[end])
        is_too_slow = SLOWEST * (track.times[end] - track.times[start]) > max(length, enough)
        if length >= enough and not is_too_slow:
            moments = np.linspace(track.times[start], track.times[end], 50)
            bows = between(moments, times, yaws, LONGEST_GAP)
            if np.ptp(bows) < STRAIGHT:
                yield math.atan2(north, east), bows.mean(), (bows[-1] - bows[0]) / length
        if length >= enough or is_too_slow:
            start = end
