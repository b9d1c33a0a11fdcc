"""The camera's latest calibration for each size of frame."""

from collections import deque
from itertools import pairwise

from deepwl_ros.core.errors import InputError
from deepwl_ros.geometry.camera import Camera

MOST_SIZES = 8
RECENT = 8  # calibrations of one size


class Calibrations:
    def __init__(self) -> None:
        # By size, because frames of the old size may still be on their way after a change.
        self._cameras: dict[tuple[int, int], deque[Camera]] = {}
        self._missing = "no calibration is given; set calibration_file, or call set_camera"

    def add(self, camera: Camera) -> None:
        recent = self._cameras.pop(camera.size, deque(maxlen=RECENT))
        # An equal one is kept, as it has made its tables.
        recent.append(recent[-1] if recent and recent[-1] == camera else camera)
        self._cameras = dict([*list(self._cameras.items())[-MOST_SIZES:], (camera.size, recent)])

    def clear(self, reason: str) -> None:
        self._cameras, self._missing = {}, reason

    def for_size(self, size: tuple[int, int]) -> Camera:
        if not self._cameras:
            raise InputError(self._missing)
        if size not in self._cameras:
            raise InputError(
                "CameraInfo describes {}x{} frames, but they are {}x{}; calibrate at that "
                "size".format(*list(self._cameras)[-1], *size)
            )
        recent = self._cameras[size]
        if sum(a is not b for a, b in pairwise(recent)) > 2 and len(set(recent)) == 2:
            raise InputError(
                "two different CameraInfo messages share one topic; "
                "give each camera its own namespace"
            )
        return recent[-1]
