"""The camera's tilt from the waterline alone: a far one lies on the horizon."""

import math
from collections.abc import Sequence

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Waterline
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.tools.setup.estimates import (
    LARGEST_ANGLE_ERROR,
    CannotTell,
    Estimate,
    MountingEstimate,
)

STRAIGHT = math.radians(0.3)  # from the line's plane
STRIPS, FEWEST_STRIPS = 24, 16  # across the view; those in which the line must be straight
STRAIGHT_SHARE = 0.5  # of the frames
BLOCKS = 4  # of time. A near bank shows itself by moving as the boat does.
LINE_ERROR = 0.2  # degrees
NEAREST_FAR_BANK = 120  # camera heights. It lies half a degree under the horizon.


def line_plane(waterline: Waterline, camera: Camera) -> Array:
    """The upward normal of the plane through the camera and the line, in an upright picture.

    It is NaN unless the line runs straight across most of the view.
    """
    points = np.concatenate([np.empty((0, 2)), *(line.points for line in waterline.polylines)])
    # The highest point of each strip: buoys and the bow lie under the bank.
    points = points[np.argsort(points[:, 1])]
    _, firsts = np.unique(points[:, 0] * STRIPS // waterline.width, return_index=True)
    highest = camera.rays(points[firsts])
    highest = highest[np.isfinite(highest).all(axis=1)]
    if len(highest) < FEWEST_STRIPS:
        return np.full(3, np.nan)
    normals = np.cross(highest[: len(highest) // 2, None], highest[len(highest) // 2 :])
    normals = (normals / np.linalg.norm(normals, axis=2, keepdims=True)).reshape(-1, 3)
    on_plane = np.abs(normals @ highest.T) < STRAIGHT
    straight = highest[on_plane[on_plane.sum(axis=1).argmax()]]
    if len(straight) < FEWEST_STRIPS:
        return np.full(3, np.nan)
    normal = np.linalg.svd(straight)[2][-1]
    return np.asarray(normal * -np.sign(normal[1]))


def align_with_line(
    normals: Sequence[Array], height: float, bank_distance: float | None
) -> MountingEstimate:
    """The boat is taken as level on average. With no `bank_distance`, the bank is taken as far."""
    straight = np.array([normal for normal in normals if np.isfinite(normal).all()])
    if len(straight) < max(1, STRAIGHT_SHARE * len(normals)):
        raise CannotTell(
            "the waterline is seldom one straight line across the view; face a straight bank "
            "squarely, keep still, and give its distance as --bank-distance"
        )
    mean = straight.mean(axis=0)
    roll, pitch = _tilt(mean)
    blocks = np.array_split(straight, min(BLOCKS, len(straight)))
    drift = max(_degrees_between(block.mean(axis=0), mean) for block in blocks)
    if drift > LARGEST_ANGLE_ERROR:
        raise CannotTell(
            f"the waterline moves by {drift:.1f} degrees during the recording, so the bank is near "
            "or the boat's trim changes; keep still, facing a bank, and give --bank-distance"
        )
    error = math.hypot(drift, LINE_ERROR)
    dip = math.degrees(math.atan2(height, bank_distance or NEAREST_FAR_BANK * height))
    wobble = float(np.quantile([_degrees_between(each, mean) for each in straight], 0.9))
    if bank_distance:
        method = f"the line of a bank {bank_distance:g} m ahead"
        return MountingEstimate(Estimate(roll, error), Estimate(pitch + dip, error), wobble, method)
    method = f"the waterline, taken to be over {NEAREST_FAR_BANK * height:.0f} m away"
    # Anywhere from there to the horizon; the middle of that span errs least.
    pitch_estimate = Estimate(pitch + dip / 2, error + dip / 2)
    return MountingEstimate(Estimate(roll, error), pitch_estimate, wobble, method)


def _tilt(up: Array) -> tuple[float, float]:
    """Degrees of roll and pitch, for this direction of up in the optical frame."""
    right, down, ahead = up
    roll, pitch = math.atan2(-right, -down), math.atan2(-ahead, math.hypot(right, down))
    return math.degrees(roll), math.degrees(pitch)


def _degrees_between(first: Array, second: Array) -> float:
    return math.degrees(math.atan2(np.linalg.norm(np.cross(first, second)), first @ second))
