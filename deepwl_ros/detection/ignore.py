"""The ignore mask: the part of the view that the boat itself fills."""

from pathlib import Path

import cv2
import numpy as np

from deepwl_ros.detection.imaging import Array, frame_scale, rescale_points, shrink, size_of
from deepwl_ros.detection.result import Polyline
from deepwl_ros.detection.tracing import runs, sample
from deepwl_ros.errors import InputError

MARGIN = 16  # reference pixels: the bow's own outline lies on the edge of its mask


class IgnoreMask:
    def __init__(self, ignored: Array, path: Path) -> None:
        self._aspect = ignored.shape[1] / ignored.shape[0]
        small = shrink(ignored.view(np.uint8) * np.uint8(255), 0.5)
        reach = 2 * round(MARGIN * frame_scale(small)) + 1
        self.watched: Array = cv2.dilate(small, np.ones((reach, reach), np.uint8)) == 0
        if self.watched.mean() < 0.05:
            raise InputError(f"ignore_mask {path} hides the whole view; paint only the boat white")

    def apply(self, polylines: list[Polyline], size: tuple[int, int]) -> list[Polyline]:
        """What is left of `polylines`, which are in the pixels of a picture of `size`."""
        if abs(size[0] / size[1] / self._aspect - 1) > 0.03:
            raise InputError("ignore_mask has another shape than the frame; paint it over a frame")
        return [
            Polyline(line.points[run], line.confidences[run])
            for line in polylines
            for run in runs(
                sample(self.watched, rescale_points(line.points, size, size_of(self.watched))), 2
            )
        ]
