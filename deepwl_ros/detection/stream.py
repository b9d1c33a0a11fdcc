"""One camera's frames in order: tracked, and watched for a picture that has stopped changing."""

import numpy as np

from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.detection.detector import Detector

FROZEN = "the camera is frozen: its frames are identical"
FEWEST_REPEATS = 2
SPACING = 12  # a live sensor's noise shows even in a sparse sample of its pixels


class Stream:
    def __init__(self, detector: Detector, freeze_timeout: float) -> None:
        self.detector, self.freeze_timeout = detector, freeze_timeout
        self._sample: Array = np.empty(0)
        self._changed_at, self._repeats = 0.0, 0

    def detect(self, image: Array, stamp: float, received: float) -> tuple[Waterline, str]:
        """The waterline, and a fault if there is one. A frozen camera's stamps may stand still
        too, so the freeze is timed by when frames were `received`."""
        sample = image[::SPACING, ::SPACING]
        if np.array_equal(sample, self._sample) and received >= self._changed_at:
            self._repeats += 1
        else:
            self._sample, self._changed_at, self._repeats = sample.copy(), received, 0
        if (
            self._repeats >= FEWEST_REPEATS
            and 0 < self.freeze_timeout <= received - self._changed_at
        ):
            return Waterline(Status.UNUSABLE, *size_of(image)), FROZEN
        return self.detector.detect(image, stamp), ""
