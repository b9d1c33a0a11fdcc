"""The banks that a trip saw, as lines on the map. Each place comes from its best view."""

import math
from typing import Any, NamedTuple

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.heading import Heading
from deepwl_ros.geometry.ranges import BINS, Ranges, in_bins
from deepwl_ros.geometry.track import Track

INTERVAL = 0.19  # seconds between two frames that are used
CELL = 0.25  # metres: one point is kept for each, so that staying in one place costs no memory
# Frames between two merges, and one more for so many points kept: a merge sorts them all.
MERGE_EVERY, POINTS_A_FRAME = 100, 200
SPACING = 0.5  # metres between a line's points, at the least
LASTING = 0.5  # seconds for which a place must be seen, so that a splash is no shore
BETTER = 1.5  # a view is better than another if its error is this many times smaller
LONGEST_PIECE = 10  # segments of a line that share one uncertainty

POINT = np.dtype(
    [
        ("place", "f4", 2),
        ("view_error", "f4"),  # from the range and the heading
        ("gps_error", "f4"),
        ("first", "f4"),  # when it was seen, in seconds from the track's start
        ("last", "f4"),
    ]
)


class Piece(NamedTuple):
    places: Array  # (N, 2) of east, north; one point for a thing too small for a line
    uncertainty: float  # metres: nine points in ten are this near to the true shore
    time: float  # when it was last seen


class Shoreline:
    def __init__(self, track: Track, heading: Heading, antenna: tuple[float, float]) -> None:
        """`antenna` is the GPS antenna's x, y on the boat."""
        self._track, self._heading, self._antenna = track, heading, complex(*antenna)
        self._batches: list[Array] = [np.empty(0, POINT)]
        self._last = -math.inf

    def add(self, time: float, ranges: Ranges) -> None:
        if 0 <= time - self._last < INTERVAL:
            return
        self._last, moment = time, np.array([time])
        (east, north, gps_error), heading = self._track.at(moment)[0], self._heading.at(moment)[0]
        if math.isnan(east + heading):
            return
        x, y, _, _, range_errors = _nearest_points(ranges).T
        arms = x + 1j * y - self._antenna
        places = complex(east, north) + arms * np.exp(1j * heading)
        points = np.empty(len(places), POINT)
        points["place"] = np.column_stack([places.real, places.imag])
        points["view_error"] = np.hypot(range_errors, np.abs(arms) * self._heading.error)
        points["gps_error"] = gps_error
        points["first"] = points["last"] = time - self._track.times[0]
        self._batches.append(points)
        if len(self._batches) > MERGE_EVERY + len(self._batches[0]) // POINTS_A_FRAME:
            self._batches = [_best_of_each_cell(np.concatenate(self._batches))]

    def pieces(self) -> list[Piece]:
        vertices = _vertices(_best_of_each_cell(np.concatenate(self._batches)))
        errors = np.hypot(vertices["view_error"], vertices["gps_error"])
        return [
            Piece(
                vertices["place"][part].astype(float),
                float(errors[part].max()),
                float(self._track.times[0]) + float(vertices["last"][part].max()),
            )
            for chain in _chains(vertices)
            for start in range(0, max(1, len(chain) - 1), LONGEST_PIECE)
            for part in [chain[start : start + LONGEST_PIECE + 1]]
        ]


def _nearest_points(ranges: Ranges) -> Array:
    """One for each bearing. A line behind the nearest is a thing's top, and not on the water."""
    points = ranges.points[np.isfinite(ranges.points[:, 4])]
    reaches, bins = np.hypot(*points[:, :2].T), np.rint(in_bins(points)).astype(int) % BINS
    order = np.argsort(reaches)
    nearest = order[np.unique(bins[order], return_index=True)[1]]
    in_front = reaches[nearest] - points[nearest, 4] <= ranges.scan[bins[nearest]]
    return np.asarray(points[nearest[in_front & ~ranges.at_foot[bins[nearest]]]])


def _best_of_each_cell(points: Array) -> Array:
    """In the order of their errors."""
    points = points[np.argsort(points["view_error"], kind="stable")]
    keys = np.floor(points["place"] / CELL) @ np.array([1, 1j])
    _, best, cells = np.unique(keys, return_index=True, return_inverse=True)
    np.minimum.at(points["first"], best[cells], points["first"].copy())
    np.maximum.at(points["last"], best[cells], points["last"].copy())
    return np.asarray(points[np.sort(best)])


def _reach(points: Array) -> Array:
    """Metres about a vertex within which no other is made. A poor view gives a coarse line."""
    return np.asarray(np.maximum(SPACING, points["view_error"] / 2))


def _tree_of(places: Array) -> Any:
    from scipy.spatial import KDTree  # slow to import, and most reports have no shoreline

    return KDTree(places)


def _vertices(points: Array) -> Array:
    """Far views scatter about the bank, and give way to near ones. `points` begin with the best."""
    places, errors, reaches = points["place"], points["view_error"], _reach(points)
    tree, vertices = _tree_of(places), points.copy()
    is_taken, is_vertex = np.zeros((2, len(points)), bool)
    for index in range(len(points)):
        if is_taken[index]:
            continue
        near = np.array(tree.query_ball_point(places[index], reaches[index]))
        about = np.array(tree.query_ball_point(places[index], errors[index]))
        peers = near[~is_taken[near] & (errors[near] < BETTER * errors[index])]
        is_taken[near] = True
        outdone = (is_vertex[about] & (BETTER * errors[about] < errors[index])).any()
        if not outdone and points["last"][near].max() - points["first"][near].min() >= LASTING:
            is_vertex[index], vertices["place"][index] = True, places[peers].mean(axis=0)
    return np.asarray(vertices[is_vertex])


def _chains(vertices: Array) -> list[list[int]]:
    """From each vertex that is left, walk both ways to the nearest that is near enough."""
    places, reaches = vertices["place"], _reach(vertices)
    tree, is_used, chains = _tree_of(places), np.zeros(len(vertices), bool), []
    for start in range(len(vertices)):
        if is_used[start]:
            continue
        chain, is_used[start] = [start], True
        for _ in range(2):
            chain.reverse()
            while near := [
                each
                for each in tree.query_ball_point(places[chain[-1]], 4 * reaches[chain[-1]])
                if not is_used[each]
            ]:
                chain.append(near[np.hypot(*(places[near] - places[chain[-1]]).T).argmin()])
                is_used[chain[-1]] = True
        chains.append(chain)
    return chains
