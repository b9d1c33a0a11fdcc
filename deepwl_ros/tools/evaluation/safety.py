"""What F1 does not weigh: water claimed past the nearest edge, false alarms and missed objects."""

from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, distance_to, frame_scale
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.tools.evaluation.metrics import BORDER, drawn

# In reference pixels. An object's size is the side of a square of its area.
OBJECT_SIZES = (8, 16, 32, 64)  # the least of each class; anything smaller is a mask's noise
FALSE_ALARM = 40.0  # from any land


@dataclass(frozen=True)
class Safety:
    """Shares of the frame's columns, and for each object its size and whether it was found."""

    overclaim: float  # water is claimed beyond the true nearest edge
    unknown: float  # nothing is claimed
    false_alarm: float  # the nearest line is far from any land
    objects: list[tuple[float, bool]]


def judge_safety(water: Array, waterline: Waterline, tolerance: float) -> Safety:
    scale, (height, width) = frame_scale(water), water.shape
    reach, margin = tolerance * scale, round(BORDER * scale)
    _, parts, stats, _ = cv2.connectedComponentsWithStats((~water).view(np.uint8))
    sizes = np.sqrt(stats[:, cv2.CC_STAT_AREA]) / scale
    water = water | (sizes < OBJECT_SIZES[0])[np.asarray(parts, np.int32)]
    line = drawn([each.points for each in waterline.polylines], water)

    rows = np.arange(height, dtype=np.int16)[:, None]
    # Below its lowest water, a column shows the boat's own bow.
    floor = np.where(water.any(axis=0), _lowest(water), height)
    true_edge = _lowest(~water & (rows < floor))
    edge = _lowest(line & (rows < np.maximum(floor - 2 * reach, true_edge + 2 * reach)))
    claimed = (edge >= 0) | (waterline.status is Status.OPEN_WATER)
    adrift = (edge >= 0) & (distance_to(~water)[edge, np.arange(width)] > FALSE_ALARM * scale)
    overclaim, unknown, false_alarm = (
        float(columns[margin : width - margin].mean())
        for columns in (claimed & (edge < true_edge - reach), ~claimed, adrift)
    )

    objects = []
    for part, (left, top, across, down, _) in enumerate(stats.tolist()):
        afloat = left > 0 and top > 0 and left + across < width and top + down < height
        if part and afloat and sizes[part] >= OBJECT_SIZES[0]:
            pad = int(reach) + 1
            around = np.s_[
                max(0, top - pad) : top + down + pad, max(0, left - pad) : left + across + pad
            ]
            near = distance_to(parts[around] == part) <= reach
            objects.append((float(sizes[part]), bool((line[around] & near).any())))
    return Safety(overclaim, unknown, false_alarm, objects)


def _lowest(pixels: Array) -> Array:
    """The last True row of each column, or -1."""
    return np.where(pixels.any(axis=0), len(pixels) - 1 - pixels[::-1].argmax(axis=0), -1)
