"""Step 9 of Algorithm 1, which the paper leaves open: how marks on a grid become lines.

A line marks a band of centres as wide as the recognizing field. Each group of touching marks
gives its longest path, pulled to the middle of the band; what the path leaves over gives branches.
"""

import math

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Polyline

Mark = tuple[int, int]
# Straight steps come first, so that of two equal paths the straighter is found.
STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))
FEWEST_MARKS = 3


def link_marks(centres: Array, chances: Array, band: float) -> list[Polyline]:
    """Join the grid's marks (`chances` above 0). A line marks a band `band` steps wide."""
    if not chances.any():
        return []
    radius = max(1, math.ceil(band - 1e-6))
    window = (2 * radius + 1, 2 * radius + 1)
    weighted = np.dstack([centres * chances[..., None], chances]).astype(np.float64)
    sums = cv2.boxFilter(weighted, -1, window, normalize=False, borderType=cv2.BORDER_CONSTANT)

    free = {(row, column) for row, column in np.argwhere(chances > 0).tolist()}
    polylines = []
    for seed in sorted(free):
        while seed in free:
            path = _farthest_path(_farthest_path(seed, free)[0], free)
            around = range(-radius, radius + 1)
            free -= {
                (row + down, column + right)
                for row, column in path
                for down in around
                for right in around
            }
            if len(path) >= max(FEWEST_MARKS, 2 * band):
                rows, columns = np.array(path if path[0][1] <= path[-1][1] else path[::-1]).T
                points = sums[rows, columns, :2] / sums[rows, columns, 2:]
                points[[0, -1]] = _ends(points, centres[rows, columns])
                polylines.append(Polyline(points, chances[rows, columns].astype(np.float32)))
    return polylines


def _ends(pulled: Array, marks: Array) -> Array:
    """The end points, moved back out along the line by as much as pulling drew them in."""
    outward = pulled[[0, -1]] - pulled[[2, -3]]
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    lost = ((marks - pulled)[[0, -1]] * outward).sum(axis=1, keepdims=True)
    return np.asarray(pulled[[0, -1]] + lost * outward)


def _farthest_path(start: Mark, marks: set[Mark]) -> list[Mark]:
    """The shortest way back to `start` from the mark that is most steps away."""
    came_from = {start: start}
    queue = [start]
    for row, column in queue:
        for down, right in STEPS:
            mark = (row + down, column + right)
            if mark in marks and mark not in came_from:
                came_from[mark] = (row, column)
                queue.append(mark)
    path = [queue[-1]]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path
