"""The detector's map of water as polygons that are quick to correct by hand."""

from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale, size_of

CLASSES = ("water", "obstacle")
ORIGIN = "model-labelled"
LOOSENESS = 2.0  # reference pixels between a polygon and the map's own boundary
SMALLEST_SIDE = 10.0  # reference pixels


@dataclass(frozen=True)
class Outlines:
    name: str
    size: tuple[int, int]
    polygons: list[tuple[str, Array]]  # class and corners, the lowest first


def is_as_picked(corners: Array, size: tuple[int, int]) -> bool:
    """`outline` puts corners on pixel centres or the frame's edge, and a mouse does not.

    No tool keeps a mark of ours through every export, but all keep the corners.
    """
    is_centre = corners % 1 == 0.5
    return bool(is_centre.any() and (is_centre | (corners == 0) | (corners == size)).all())


def outline(name: str, water: Array) -> Outlines:
    size, scale = size_of(water), frame_scale(water)
    contours, family = cv2.findContours(water.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    polygons = []
    for index in sorted(range(len(contours)), key=lambda each: -cv2.contourArea(contours[each])):
        corners = cv2.approxPolyDP(contours[index], LOOSENESS * scale, True).reshape(-1, 2)
        if len(corners) > 2 and cv2.contourArea(corners) > (SMALLEST_SIDE * scale) ** 2:
            # The tools count from the frame's corner. What touches an edge goes right up to it.
            placed = np.where(corners == 0, 0, np.where(corners + 1 == size, size, corners + 0.5))
            polygons.append((CLASSES[int(family[0, index, 3] >= 0)], placed))
    return Outlines(name, size, polygons)
