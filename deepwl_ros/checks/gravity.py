"""Whether the IMU's orientation agrees with the gravity that it feels.

The two also differ while a boat speeds up, turns or rides a wave. So an IMU that has agreed stays
trusted until the difference would have changed the boat's speed by more than a small boat can.
"""

import math
from collections.abc import Sequence

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.sensors import ImuSample
from deepwl_ros.geometry.attitude import up_vectors

WINDOW = 0.5  # seconds of samples that are averaged
MOST_SAMPLES = 50
G = 9.81
AGREEMENT = math.radians(3)
STUCK_AGREEMENT = math.radians(2)  # for an orientation that does not change at all
STUCK_RATE = math.radians(3)  # a second: more rocking than a gyro's bias explains
STUCK_HOLD = 2.0  # seconds: a rocking boat passes through the stuck orientation again and again
JUMP = math.radians(5)
TOP_SPEED = 4.0  # metres a second


class GravityCheck:
    def __init__(self) -> None:
        self._time = self._stuck_at = -math.inf
        self._trusted = False
        self._speed_change = 0.0

    def fault(self, samples: Sequence[ImuSample]) -> str:
        """`samples` are those of the last WINDOW."""
        samples = [each for each in samples[:: 1 + len(samples) // MOST_SAMPLES] if _is_whole(each)]
        if len(samples) < 2:
            return ""
        now, span = samples[-1].time, samples[-1].time - samples[0].time
        elapsed, self._time = now - self._time, now
        if not 0 <= elapsed < STUCK_HOLD:
            self._trusted, self._stuck_at, elapsed = False, -math.inf, 0.0

        quaternions = np.array([each.orientation for each in samples], float)
        ups = up_vectors(quaternions)
        rates = np.array([each.angular_velocity or (0, 0, 0) for each in samples], float)
        turn_rates = (rates * ups).sum(axis=1)
        rocking = rates - turn_rates[:, None] * ups
        felt = np.array([each.acceleration or (0, 0, 0) for each in samples], float)
        apart = _angle_from_gravity(ups.mean(axis=0), felt.mean(axis=0))
        unexplained = apart - abs(turn_rates.mean()) * TOP_SPEED / G - _shaking(felt)

        if (quaternions == quaternions[0]).all():
            if unexplained > STUCK_AGREEMENT or np.linalg.norm(rocking.mean(axis=0)) > STUCK_RATE:
                self._stuck_at = now
            if now - self._stuck_at < STUCK_HOLD:
                return (
                    "the IMU's orientation never changes, but its gravity or gyro shows that the "
                    "boat leans; run imu_filter_madgwick, and use its output"
                )
        if not unexplained > AGREEMENT:
            self._trusted, self._speed_change = True, 0.0
            return ""
        self._speed_change += G * math.sin(unexplained) * elapsed
        jumped = _angle(ups[0], ups[-1]) > JUMP + span * np.linalg.norm(rocking, axis=1).max()
        if jumped or self._speed_change > TOP_SPEED:
            self._trusted = False
        if self._trusted:
            return ""
        return (
            f"the IMU's orientation is {math.degrees(apart):.0f} degrees from the gravity that it "
            "measures; calibrate the IMU, and check the axes that its filter uses"
        )


def _is_whole(sample: ImuSample) -> bool:
    values = (*(sample.acceleration or ()), *(sample.angular_velocity or ()))
    unit = 0.9 < math.hypot(*sample.orientation or (0,)) < 1.1
    return unit and math.isfinite(sum(values))


def _shaking(accelerations: Array) -> float:
    """The radians by which a motor's vibration may have turned their mean."""
    steps = np.linalg.norm(np.diff(accelerations, axis=0), axis=1).mean()
    strength = np.linalg.norm(accelerations.mean(axis=0)) + 1e-9
    return float(steps / math.sqrt(len(accelerations)) / strength)


def _angle(first: Array, second: Array) -> float:
    cosine = first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12)
    return math.acos(min(1.0, max(-1.0, cosine)))


def _angle_from_gravity(up: Array, acceleration: Array) -> float:
    """0 if the acceleration holds no gravity. Drivers give it with either sign, and some in g."""
    strength, angle = math.hypot(*acceleration), _angle(up, acceleration)
    angle = min(angle, math.pi - angle)
    in_g = abs(strength - 1) < 0.1 and angle < math.pi / 6
    return angle if in_g or abs(strength / G - 1) < 0.25 else 0.0
