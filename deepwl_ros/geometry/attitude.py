"""The boat's recent attitude, to look up at a frame's stamp."""

from bisect import bisect_left
from collections import deque
from typing import Any

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.pose import rotation_of
from deepwl_ros.io.readers.frame import NANOSECONDS, stamp_of

MOST_SAMPLES = 2000
LONGEST_GAP = NANOSECONDS // 4
# A boat that rolls 20 degrees a second turns a tenth of a degree in this time.
NEAR_ENOUGH = NANOSECONDS // 200


class AttitudeHistory:
    def __init__(self) -> None:
        self._samples: deque[tuple[int, Any]] = deque(maxlen=MOST_SAMPLES)
        self.frame_id = ""

    def add(self, imu: Any) -> None:
        """Takes a sensor_msgs/Imu. This runs at the IMU's rate, so the sums wait for `up_at`."""
        stamp, samples = stamp_of(imu.header), self._samples
        if samples and stamp < samples[-1][0] - LONGEST_GAP:
            samples.clear()
        if not samples or stamp > samples[-1][0]:
            # REP 145 marks an IMU that gives no attitude.
            samples.append(
                (stamp, None if imu.orientation_covariance[0] == -1 else imu.orientation)
            )
            self.frame_id = imu.header.frame_id

    def is_behind(self, stamp: int) -> bool:
        """Whether the sample that follows `stamp` is still to be expected."""
        return bool(self._samples) and NEAR_ENOUGH < stamp - self._samples[-1][0] < LONGEST_GAP

    def up_at(self, stamp: int) -> Array:
        """The direction of up in the IMU's frame."""
        samples = self._samples
        if not samples:
            raise InputError(
                "no Imu message has come; give the IMU's topic, or set attitude: level"
            )
        index = bisect_left(samples, stamp, key=lambda sample: sample[0])
        start, before = samples[max(index - 1, 0)]
        end, after = samples[min(index, len(samples) - 1)]
        off = min(abs(stamp - start), abs(stamp - end))
        if off > NEAR_ENOUGH and not 0 < end - start <= LONGEST_GAP:
            raise InputError(
                f"the nearest Imu message is {off / NANOSECONDS:.2f} s from the frame's stamp; "
                "the IMU must run at 5 Hz or more, on the camera's clock"
            )
        if before is None or after is None:
            raise InputError("the IMU gives no orientation; put a filter behind it")
        try:
            ups = [rotation_of(each)[2] for each in (before, after)]
        except InputError as error:
            raise InputError(f"the IMU gives no orientation: {error}") from error
        up = ups[0] + (ups[1] - ups[0]) * ((stamp - start) / (end - start) if end > start else 0)
        return np.asarray(up / np.linalg.norm(up))
