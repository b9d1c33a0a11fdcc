import numpy as np
import pytest
from scenes import LENSES, info

from deepwl_ros.checks.calibration import calibration_fault
from deepwl_ros.geometry.camera import Camera


@pytest.mark.parametrize(
    ("focal", "centre", "cause"),
    [
        ((343, 343), (240, 180), "centre (240, 180)"),
        ((460, 460), (320, 240), "centre"),
        ((914, 914), (640, 360), "centre"),
        ((686, 686), (360, 480), "centre"),
        ((686, 686), (0, 0), "centre"),
        ((571, 571), (400, 300), "centre"),
        ((823, 823), (576, 432), "centre"),
        ((1, 1), (480, 360), "focal length of 1 px"),
        ((3.6, 3.6), (480, 360), "focal length"),
        ((686e3, 686e3), (480, 360), "focal length"),
        ((686, 1), (480, 360), "far apart"),
    ],
)
def test_a_calibration_that_no_such_camera_has_is_named(focal, centre, cause):
    assert cause in calibration_fault(Camera((960, 720), focal, centre))


@pytest.mark.parametrize(
    "camera",
    [
        *(Camera.from_info(info(lens, LENSES[lens])) for lens in LENSES),
        Camera.from_info(info(roi=(0, 500, 700, 500), binning_x=1, binning_y=2)),
        Camera((1920, 1080), (520, 520), (990, 510), "equidistant"),
        Camera((640, 480), (500, 500), (375, 225)),
        Camera((640, 480), (450, 600), np.array([320, 240])),
    ],
)
def test_real_cameras_pass(camera):
    assert calibration_fault(camera) == ""
