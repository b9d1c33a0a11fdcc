"""The boat's recent attitude, to look up at a frame's stamp."""

import math
from bisect import bisect_left
from collections import deque
from itertools import islice

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.sensors import ImuSample

MOST_SAMPLES = 2000
LONGEST_GAP = 0.25  # seconds
# A boat that rolls 20 degrees a second turns a tenth of a degree in this time.
NEAR_ENOUGH = 0.005


def up_vectors(quaternions: Array) -> Array:
    """(N, 3): the direction of up, in the frame whose orientation each x, y, z, w gives."""
    x, y, z, w = (quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)).T
    return np.column_stack([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])


class AttitudeHistory:
    def __init__(self) -> None:
        self._samples: deque[ImuSample] = deque(maxlen=MOST_SAMPLES)
        self._repeats = 0  # of the newest stamp

    def add(self, sample: ImuSample) -> None:
        """This runs at the IMU's rate, so the sums wait for `up_at`."""
        samples = self._samples
        if samples and sample.time < samples[-1].time - LONGEST_GAP:
            samples.clear()
        if not samples or sample.time > samples[-1].time:
            samples.append(sample)
            self._repeats = 0
        elif sample.time == samples[-1].time:
            self._repeats += 1

    @property
    def newest(self) -> ImuSample | None:
        return self._samples[-1] if self._samples else None

    def is_behind(self, time: float) -> bool:
        """Whether the sample that follows `time` is still to be expected."""
        return bool(self._samples) and NEAR_ENOUGH < time - self._samples[-1].time < LONGEST_GAP

    def leading_to(self, time: float, seconds: float) -> list[ImuSample]:
        """The samples of those seconds, and the one that follows `time`."""
        return list(islice(self._samples, self._index(time - seconds), self._index(time) + 1))

    def up_at(self, time: float) -> Array:
        """The direction of up in the IMU's frame."""
        samples = self._samples
        if not samples:
            raise InputError(
                "no Imu message has come; give the IMU's topic, or set attitude: level"
            )
        index = self._index(time)
        before, after = samples[max(index - 1, 0)], samples[min(index, len(samples) - 1)]
        off, gap = min(abs(time - before.time), abs(time - after.time)), after.time - before.time
        if off > NEAR_ENOUGH and not 0 < gap <= LONGEST_GAP:
            if self._repeats > 1:
                raise InputError(
                    f"the IMU's stamps stand still at {samples[-1].time:.3f} s; "
                    "make its driver stamp each message with the time it was measured"
                )
            raise InputError(
                f"the nearest Imu message is {off:.2f} s from the frame's stamp; "
                "the IMU must run at 5 Hz or more, on the camera's clock"
            )
        quaternions = [before.orientation or (0,), after.orientation or (0,)]
        if not all(0.9 < math.hypot(*each) < 1.1 for each in quaternions):
            raise InputError(
                "the IMU gives no orientation; run imu_filter_madgwick, and use its output"
            )
        first, second = up_vectors(np.array(quaternions, float))
        up = first + (second - first) * ((time - before.time) / gap if gap else 0)
        return np.asarray(up / np.linalg.norm(up))

    def _index(self, time: float) -> int:
        return bisect_left(self._samples, time, key=lambda sample: sample.time)
