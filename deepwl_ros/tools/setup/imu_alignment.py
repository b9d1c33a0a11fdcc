"""The camera's tilt and delay, from how the bank moves in the picture as the IMU turns.

With the right mounting and delay, a corner keeps its direction in the world. A near one also
slides away from where the boat is heading, so only its movement across that path counts.
"""

import math
from collections.abc import Sequence

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.attitude import LONGEST_GAP
from deepwl_ros.geometry.pose import OPTICAL_AXES, turn
from deepwl_ros.tools.setup.estimates import (
    LARGEST_ANGLE_ERROR,
    CannotTell,
    Estimate,
    MountingEstimate,
)
from deepwl_ros.tools.setup.flow import Flow

ROLL, PITCH, YAW, COURSE, DELAY = range(5)  # radians and seconds; COURSE is the boat's sideslip
LONGEST_DELAY, LARGEST_DELAY_ERROR = 0.5, 0.02
LEAST_ERRORS = np.array([math.radians(0.1)] * 4 + [0.004])  # the lens and the IMU are not exact
FEWEST_PAIRS = 50
BLOCKS = 8  # of time. Leaving each out in turn shows errors that neighbouring frames share.
ROUNDS, NUDGE = 25, 1e-4
SMOOTHED, SMOOTHING = 0.08, np.hanning(27)  # seconds to each side, and their weights
LEAST_TURN = math.radians(20)  # rocking alone leaves the pitch and the course mixed up
WOBBLE_PAIRS = 10  # about a second
DRIVE = "drive a figure of eight with the bank in view, and rock the boat"


def align_with_imu(flows: Sequence[Flow], attitudes: Array, start: Settings) -> MountingEstimate:
    """`flows` hold rays, and `attitudes` has rows of time, x, y, z, w."""
    corners = _Corners(flows, attitudes)
    if corners.turn() < LEAST_TURN:
        raise CannotTell(f"the IMU says that the boat hardly turned; {DRIVE}")
    guess = np.radians([start.camera_roll, start.camera_pitch, start.camera_yaw, 0, 0])
    delays = np.linspace(-LONGEST_DELAY, LONGEST_DELAY, 26)
    trials = (np.append(guess[:DELAY], delay) for delay in delays)
    values = min(trials, key=lambda trial: _spread(corners.drifts(trial)))
    for _ in range(ROUNDS):
        slopes, drifts = _linearised(corners, values)
        step = _solve(slopes.T @ slopes, -slopes.T @ drifts).clip(-0.2, 0.2)
        values = values + step
        if np.abs(step[[ROLL, PITCH, DELAY]]).max() < NUDGE:
            break
    errors = np.hypot(2 * _standard_errors(corners, slopes, drifts), LEAST_ERRORS)
    roll, pitch = (
        Estimate(math.degrees(math.remainder(values[at], math.tau)), math.degrees(errors[at]))
        for at in (ROLL, PITCH)
    )
    if not max(roll.uncertainty, pitch.uncertainty) <= LARGEST_ANGLE_ERROR:
        raise CannotTell(
            f"the picture and the IMU do not turn together enough; {DRIVE}. If you did, check "
            "the IMU's axes and its clock, and give --camera-roll for a camera that is not upright"
        )
    is_timed = errors[DELAY] <= LARGEST_DELAY_ERROR and abs(values[DELAY]) <= LONGEST_DELAY
    delay = Estimate(values[DELAY], errors[DELAY]) if is_timed else None
    method = "the bank's movement and the IMU"
    return MountingEstimate(roll, pitch, corners.wobble(values), method, delay)


class _Corners:
    """All followed corners of the pairs of frames that the IMU covers."""

    def __init__(self, flows: Sequence[Flow], attitudes: Array) -> None:
        attitudes = attitudes[np.unique(attitudes[:, 0], return_index=True)[1]]
        self._clock, quaternions = attitudes[:, 0], attitudes[:, 1:]
        # q and -q are one rotation, but would be interpolated through another.
        agreement = np.sum(quaternions[1:] * quaternions[:-1], axis=1)
        self._quaternions = quaternions * np.cumprod([1, *np.copysign(1, agreement)])[:, None]
        flows = [flow for flow in flows if self._covers(*flow.times)]
        if len(flows) < FEWEST_PAIRS:
            raise CannotTell(
                f"only {len(flows)} frames have both a bank to follow and IMU messages about "
                "them; record two minutes near a bank, with the IMU on the camera's clock"
            )
        self._times = np.array([flow.times for flow in flows]).T
        self._pairs = np.repeat(np.arange(len(flows)), [len(flow.before) for flow in flows])
        self._rays = (
            np.concatenate([flow.before for flow in flows]),
            np.concatenate([flow.after for flow in flows]),
        )

    def turn(self) -> float:
        """Radians between the boat's leftmost and rightmost headings."""
        x, y, _ = self._boat_at(self._times[0])[:, :, 0].T
        return float(np.ptp(np.unwrap(np.arctan2(y, x))))

    def drifts(self, values: Array) -> Array:
        """Radians by which each corner moves in the world, across its path."""
        before, after, across = self._in_world(values)
        return np.asarray(np.einsum("ni,ni->n", after - before, across))

    def wobble(self, values: Array) -> float:
        """Degrees by which the view tilts in a second with no word from the IMU."""
        before, _, across = self._in_world(values)
        drifts = self.drifts(values)
        weights = _weights(drifts)
        # How each drift changes with a small turn about the world's level axes.
        slopes, drifts = np.cross(before, across)[:, :2] * weights[:, None], drifts * weights
        normal = self.sum_by_pair(slopes[:, :, None] * slopes[:, None])
        pull = self.sum_by_pair(slopes * drifts[:, None])
        # A narrow band of bank hardly shows roll, so the estimate leans towards none.
        tilts = np.linalg.solve(normal + 0.1 * np.eye(2), pull[..., None])[..., 0].cumsum(axis=0)
        changes = np.hypot(*(tilts[WOBBLE_PAIRS:] - tilts[:-WOBBLE_PAIRS]).T)
        return math.degrees(np.quantile(changes, 0.9))

    def sum_by_pair(self, values: Array) -> Array:
        return np.add.reduceat(values, np.flatnonzero(np.diff(self._pairs, prepend=-1)))

    def _covers(self, start: float, end: float) -> bool:
        first, last = self._clock.searchsorted([start - LONGEST_DELAY, end + LONGEST_DELAY])
        if first == 0 or last == len(self._clock):
            return False
        return bool(np.diff(self._clock[first - 1 : last + 1]).max() <= LONGEST_GAP)

    def _in_world(self, values: Array) -> tuple[Array, Array, Array]:
        mounted = turn(*values[:COURSE]) @ OPTICAL_AXES
        first, second = (self._boat_at(times - values[DELAY]) for times in self._times)
        before, after = (
            np.einsum("nij,nj->ni", (boat @ mounted)[self._pairs], rays)
            for boat, rays in zip((first, second), self._rays, strict=True)
        )
        bow = first[:, :, 0] + second[:, :, 0]
        course = np.arctan2(bow[:, 1], bow[:, 0]) + values[COURSE]
        travel = np.column_stack([np.cos(course), np.sin(course), np.zeros_like(course)])
        across = np.cross(travel[self._pairs], before + after) / 2
        return before, after, across / np.linalg.norm(across, axis=1, keepdims=True).clip(0.05)

    def _boat_at(self, times: Array) -> Array:
        """(N, 3, 3): from the boat's frame to the world's."""
        # The IMU's noise would bias the pitch, and draw the delay to halfway between samples.
        moments = times[:, None] + np.linspace(-SMOOTHED, SMOOTHED, len(SMOOTHING))
        parts = np.column_stack(
            [np.interp(moments, self._clock, part) @ SMOOTHING for part in self._quaternions.T]
        )
        parts /= np.linalg.norm(parts, axis=1, keepdims=True)
        cross = np.cross(np.eye(3), parts[:, None, :3])
        return np.asarray(np.eye(3) + 2 * parts[:, 3, None, None] * cross + 2 * cross @ cross)


def _spread(drifts: Array) -> float:
    return float(1.48 * np.median(np.abs(drifts)) + 1e-6)


def _weights(drifts: Array) -> Array:
    """Cauchy's, so that a passing boat or a wrong match counts for little."""
    return np.asarray(1 / np.hypot(1, drifts / (2.4 * _spread(drifts))))


def _linearised(corners: _Corners, values: Array) -> tuple[Array, Array]:
    """The weighted drifts' slopes by each value, and those drifts."""
    drifts = corners.drifts(values)
    nudged = np.column_stack([corners.drifts(values + nudge) for nudge in NUDGE * np.eye(5)])
    weights = _weights(drifts)
    return (nudged - drifts[:, None]) * (weights / NUDGE)[:, None], drifts * weights


def _solve(normal: Array, pull: Array) -> Array:
    # Yaw and course need rocking and a near bank. Without those, this holds them still.
    damping = np.diag([1e-9, 1e-9, 1e-4, 1e-4, 1e-9])
    return np.asarray(np.linalg.solve(normal + damping, pull[..., None])[..., 0])


def _standard_errors(corners: _Corners, slopes: Array, drifts: Array) -> Array:
    """By the jackknife over blocks of time, or over pairs of frames if that gives more."""
    normals = corners.sum_by_pair(slopes[:, :, None] * slopes[:, None])
    pulls = corners.sum_by_pair(slopes * drifts[:, None])
    errors = []
    for count in (BLOCKS, len(pulls)):
        starts = np.arange(count) * len(pulls) // count
        normal, pull = (
            each.sum(axis=0) - np.add.reduceat(each, starts) for each in (normals, pulls)
        )
        errors.append(_solve(normal, pull).std(axis=0) * math.sqrt(count - 1))
    return np.asarray(np.max(errors, axis=0))
