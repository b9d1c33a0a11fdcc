"""Whether a calibration can be that of a real camera with frames of its size."""

import math

from deepwl_ros.core.settings import NARROWEST_VIEW
from deepwl_ros.geometry.camera import Camera

FARTHEST_CENTRE = 0.12  # from the middle, as a fraction of the frame; real lenses stay within 0.05
FARTHEST_SCALED = 0.08  # the same along both sides at once, as a wrong frame size gives
MOST_STRETCH = 1.5  # a 16:9 picture that is squeezed into 4:3 has 1.33
WIDEST_PINHOLE, WIDEST_FISHEYE = 150, 300  # degrees across the frame


def calibration_fault(camera: Camera, source: str = "CameraInfo") -> str:
    whole = camera.uncropped or camera
    (width, height), (fx, fy), (cx, cy) = whole.size, whole.focal, whole.centre
    if whole.lens == "equidistant":
        view, widest = math.degrees(width / fx), WIDEST_FISHEYE
    else:
        view, widest = math.degrees(2 * math.atan(width / 2 / fx)), WIDEST_PINHOLE
    across, down = cx / width - 0.5, cy / height - 0.5
    is_scaled = min(across, down) > FARTHEST_SCALED or max(across, down) < -FARTHEST_SCALED
    if not NARROWEST_VIEW <= view <= widest:
        wrong = f"its focal length of {fx:g} px gives a view of {view:.0f} degrees"
    elif max(fx / fy, fy / fx) > MOST_STRETCH:
        wrong = f"its focal lengths, {fx:g} and {fy:g} px, are far apart"
    elif is_scaled or max(abs(across), abs(down)) > FARTHEST_CENTRE:
        wrong = f"its centre ({cx:.0f}, {cy:.0f}) is far from the middle"
    else:
        return ""
    return (
        f"{source} cannot be right for {width}x{height} frames: {wrong}; "
        "calibrate the camera at this size"
    )
