from dataclasses import replace

import numpy as np
import pytest
from scenes import imu

from deepwl_ros.checks.gravity import GravityCheck

LEVEL = (0, 0, 0, 1)


def rocking(time, degrees=3):
    phase = 2 * np.pi * 0.4 * time
    rate = np.radians(degrees) * 2 * np.pi * 0.4 * np.cos(phase)
    return imu(time, degrees * np.sin(phase), 0, angular_velocity=(rate, 0, 0))


def pushed(sample, *acceleration):
    return replace(sample, acceleration=np.add(sample.acceleration, acceleration))


def faults(sample_at, seconds=6):
    """For a frame every 0.1 s, with the IMU at 50 Hz."""
    check, samples = GravityCheck(), [sample_at(index / 50) for index in range(50 * seconds)]
    return [check.fault(samples[max(0, end - 25) : end]) for end in range(5, len(samples), 5)]


SOUND = {
    "at rest": lambda t: imu(t, 2, 4),
    "rocking": lambda t: rocking(t, 10),
    "speeding up": lambda t: pushed(rocking(t), 1.5 * (1 < t < 3), 0, 0),
    "turning hard": lambda t: replace(
        pushed(imu(t, 0, 0, 30 * t), 0, 1.5, 0), angular_velocity=(0, 0, 0.52)
    ),
    "shaken by its motor": lambda t: pushed(
        rocking(t), *np.random.default_rng(int(50 * t)).normal(0, 1, 3)
    ),
    "in waves": lambda t: pushed(rocking(t), 1.5 * np.sin(3 * t), 0, 2 * np.sin(4 * t)),
    "with gravity's other sign": lambda t: replace(
        rocking(t), acceleration=np.negative(rocking(t).acceleration)
    ),
    "with no gravity": lambda t: replace(rocking(t), acceleration=(0.3, 0.1, 0)),
    "with no accelerometer": lambda t: replace(rocking(t), acceleration=None),
    "with NaN": lambda t: replace(rocking(t), acceleration=(np.nan,) * 3),
}


@pytest.mark.parametrize("boat", SOUND)
def test_a_sound_imu_is_never_blamed(boat):
    assert not any(faults(SOUND[boat]))


WRONG = {
    "never changes: leaning": lambda t: imu(t, 0, 4, orientation=LEVEL),
    "never changes: in g": lambda t: imu(t, 0, 0, acceleration=(0.07, 0, 1)),
    "never changes: rocking": lambda t: replace(rocking(t), orientation=LEVEL),
    "degrees from the gravity: offset": lambda t: replace(
        rocking(t), orientation=imu(t, np.sin(t), 8).orientation
    ),
    "degrees from the gravity: mirrored": lambda t: imu(
        t, 0, 3, orientation=imu(t, 0, -3, t).orientation
    ),
}


@pytest.mark.parametrize("boat", WRONG)
def test_an_orientation_that_gravity_denies_is_named_within_a_second(boat):
    assert all(boat.split(":")[0] in fault for fault in faults(WRONG[boat])[9:])


def test_an_orientation_that_jumps_is_named_within_a_second():
    found = faults(lambda t: imu(t, 0, 0, orientation=imu(t, 0, 10 * (t > 2), t).orientation))
    assert not any(found[:19]) and all(found[29:])
