"""Why a camera that works, and is calibrated, may still not show the way ahead."""

import math

from deepwl_ros.checks.horizon import horizon_fault
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.geometry.ranges import HORIZON_MARGIN, Ranges
from deepwl_ros.geometry.viewpoint import Viewpoint

HIGHEST_MAST = 5.0  # metres, on a small boat
# A camera above this needs a max_range of several times its height, or it was meant in centimetres.
HIGHEST_DECK, LEAST_REACH = 10.0, 4
COVERED = 0.1  # of the picture's lower half; a blank sky is no cover
UNPROVEN = "the way ahead is unknown; look at debug_image, and check the lens and ignore_mask"


def reach_fault(viewpoint: Viewpoint) -> str:
    """Water is called clear only if it is seen from within half of the longest range."""
    if not (nearest := viewpoint.nearest_water) > viewpoint.range_max / 2:
        return ""
    seen = f"is {nearest:.1f} m away" if nearest < 1000 else "is beyond the horizon"
    return (
        f"the nearest water in view {seen}, and ranges end at {viewpoint.range_max:g} m; check "
        f"camera_height ({viewpoint.pose.position[2]:.1f}, in metres and not centimetres), "
        "camera_pitch and max_range"
    )


def height_fault(viewpoint: Viewpoint, max_range: float) -> str:
    """With a height in centimetres, the few ranges that remain would be 100 times too long."""
    height = viewpoint.pose.position[2]
    if height > max(HIGHEST_DECK, max_range / LEAST_REACH):
        return (
            f"the camera is {height:.0f} m above the water; give camera_height in metres and not "
            f"centimetres, or on a ship raise max_range to {math.ceil(LEAST_REACH * height)}"
        )
    return reach_fault(viewpoint) if height > HIGHEST_MAST else ""


def picture_fault(waterline: Waterline) -> str:
    """What the upright picture alone tells."""
    covered = waterline.covered
    if covered is not None and covered[len(covered) // 2 :].mean() > COVERED:
        return "the way ahead is unknown: part of the picture is blank; clean or uncover the lens"
    if waterline.status is Status.UNUSABLE:
        return "the view is unusable; clean or uncover the lens, or wait for better light"
    return ""


def why_unknown(
    waterline: Waterline, ranges: Ranges, viewpoint: Viewpoint, attitude_error: float
) -> str:
    """For a frame that does not show the way ahead."""
    return (
        picture_fault(waterline)
        or reach_fault(viewpoint)
        or horizon_fault(ranges, HORIZON_MARGIN + attitude_error)
        or UNPROVEN
    )
