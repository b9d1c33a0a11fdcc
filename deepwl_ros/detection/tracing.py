"""From a map of water logits to ordered lines, and from lines to their trusted stretches."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array


def trace(logits: Array, shortest: float) -> list[Array]:
    """Where `logits` cross zero, as (N, 2) x, y. On the screen, water is to the right of a line."""
    # The margin takes the part of each contour that only follows the edge of the map.
    padded = cv2.copyMakeBorder(logits, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    contours, _ = cv2.findContours(
        (padded > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    lines = []
    for contour in contours:
        if len(contour) < shortest:
            continue
        points = contour.reshape(-1, 2)[::-1]
        inside = ((points > 0) & (points <= logits.shape[::-1])).all(axis=1)
        order = np.arange(len(points) + 1) + np.argmin(inside)
        for run in runs(inside.take(order, mode="wrap"), shortest):
            lines.append(_settle(padded, points.take(order[run], axis=0, mode="wrap")) - 1)
    return lines


def _settle(logits: Array, points: Array) -> Array:
    """One Newton step from the last cell of water to the zero crossing beside it."""
    x, y = points.T
    slope = (
        np.column_stack([logits[y, x + 1] - logits[y, x - 1], logits[y + 1, x] - logits[y - 1, x]])
        / 2
    )
    steepness = np.hypot(*slope.T) + 1e-6
    step = np.minimum(logits[y, x] / steepness, 1.0)
    return np.asarray(points - slope * (step / steepness)[:, None], np.float32)


def runs(keep: Array, shortest: float) -> list[slice]:
    """The stretches of True that are at least `shortest` long."""
    fenced = np.concatenate([[False], keep, [False]])
    edges = np.flatnonzero(fenced[1:] != fenced[:-1]).reshape(-1, 2).tolist()
    return [slice(start, stop) for start, stop in edges if stop - start >= shortest]


def spread_along(line: Array, spacing: float) -> Array:
    """Cut a line into equal stretches of at most `spacing`: (N, 3, 2) of start, middle and end."""
    travelled = np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(line, axis=0).T))])
    count = max(1, int(np.ceil(travelled[-1] / spacing)))
    stops = (np.arange(count)[:, None] + (0, 0.5, 1)) * travelled[-1] / count
    return np.stack([np.interp(stops, travelled, axis) for axis in line.T], axis=-1)


def sample(values: Array, points: Array) -> Array:
    """The values of a map at the cells nearest to x, y."""
    x, y = np.clip(np.rint(points).astype(int), 0, np.array(values.shape[1::-1]) - 1).T
    return np.asarray(values[y, x])
