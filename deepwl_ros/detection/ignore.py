"""The ignore mask: the part of the view that the boat itself fills."""

import re
from copy import copy
from pathlib import Path

import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, frame_scale, rescale_points, shrink, size_of
from deepwl_ros.core.pictures import read_mask
from deepwl_ros.core.result import Polyline
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.tracing import runs, sample

MARGIN = 16  # reference pixels: the bow's own outline lies on the edge of its mask
POLYGON_CANVAS = (720, 540)


class IgnoreMask:
    def __init__(self, settings: Settings) -> None:
        self._aspect = None
        small = np.zeros(POLYGON_CANVAS[::-1], np.uint8)
        if settings.ignore_mask:
            ignored = read_mask(Path(settings.ignore_mask).expanduser())
            self._aspect = ignored.shape[1] / ignored.shape[0]
            small = shrink(ignored.view(np.uint8) * np.uint8(255), 0.5)
        for polygon in _polygons(settings.ignore_polygons):
            cv2.fillPoly(small, [np.rint(polygon * size_of(small)).astype(np.int32)], (255,))
        reach = 2 * round(MARGIN * frame_scale(small)) + 1
        self.unmasked: Array = cv2.dilate(small, np.ones((reach, reach), np.uint8)) == 0
        if self.unmasked.mean() < 0.05:
            name = (
                f"ignore_mask {settings.ignore_mask}" if settings.ignore_mask else "ignore_polygons"
            )
            raise InputError(f"{name} hides the whole view; cover only the boat")

    def turned(self, turns: int) -> "IgnoreMask":
        """For a frame that was given `turns` quarter turns anticlockwise."""
        turned = copy(self)
        turned.unmasked = np.ascontiguousarray(np.rot90(self.unmasked, turns))
        turned._aspect = self._aspect and self._aspect ** (-1) ** turns
        return turned

    def lines_left(self, polylines: list[Polyline], size: tuple[int, int]) -> list[Polyline]:
        """What is left of lines that are in the pixels of a picture of `size`."""
        if self._aspect and abs(size[0] / size[1] / self._aspect - 1) > 0.03:
            raise InputError("ignore_mask has another shape than the frame; paint it over a frame")
        return [
            Polyline(line.points[run], line.confidences[run])
            for line in polylines
            for run in runs(self.keeps(line.points, size), 2)
        ]

    def keeps(self, points: Array, size: tuple[int, int]) -> Array:
        return sample(self.unmasked, rescale_points(points, size, size_of(self.unmasked)))


def _polygons(text: str) -> list[Array]:
    polygons = []
    for part in filter(str.strip, text.split(";")):
        corners = re.sub(r"\s*,\s*", ",", part).split()
        try:
            polygon = np.array([corner.split(",") for corner in corners], float)
        except ValueError:
            polygon = np.empty((0, 0))
        if len(polygon) < 3 or polygon.shape[1] != 2 or not ((polygon >= 0) & (polygon <= 1)).all():
            raise InputError(
                f"ignore_polygons has {part.strip()!r}; a polygon must be three or more x,y pairs "
                "from 0 to 1, like '0.3,1 0.5,0.8 0.7,1'"
            )
        polygons.append(polygon)
    return polygons
