"""Sensors that go wrong under the live node, and what a boat's other programs then hear."""

import numpy as np
import pytest
from deepwl_ros_msgs.msg import Clearance, Waterline
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from faults import FAULTS, HORIZON, MOUNTING, OST_YAML
from nodes import Sensors, diagnosis, error_saying, parameters, set_parameter, start
from sensor_msgs.msg import Image, LaserScan, PointCloud2

from deepwl_ros.io.image_codecs import decode_message


@pytest.fixture(scope="module")
def rig():
    with start(*parameters(**MOUNTING, level_frame="base_footprint")) as rig:
        rig.reports = rig.listen(DiagnosticArray, "/diagnostics")
        rig.lines = rig.listen(Waterline, "waterline/polyline")
        rig.clearances = rig.listen(Clearance, "waterline/clearance")
        rig.ranges = [
            rig.listen(LaserScan, "waterline/scan"),
            rig.listen(LaserScan, "waterline/scan_frd"),
            rig.listen(PointCloud2, "waterline/points"),
        ]
        rig.sensors = Sensors(rig)
        yield rig


def recover(rig):
    status, _ = diagnosis(rig, rig.reports, "line_found", rig.sensors.sender())
    assert status.level == DiagnosticStatus.OK


@pytest.mark.parametrize("fault", [*FAULTS, "no frames arrive"])
def test_a_fault_is_an_error_that_stops_the_scans(rig, fault):
    recover(rig)
    rig.wait_for(lambda: all(rig.ranges), "ranges")
    send = rig.sensors.sender(fault) if fault in FAULTS else lambda: None
    error_saying(rig, rig.reports, FAULTS.get(fault, [fault])[0], send)
    rig.spin(0.05)
    for heard in (*rig.ranges, rig.lines, rig.clearances):
        heard.clear()
    rig.wait_for(lambda: send() or rig.spin(0.1) or len(rig.clearances) > 2, "clearance")
    assert rig.lines and not any(rig.ranges)
    assert {(each.ahead, each.left, each.right) for each in rig.clearances} == {(0, 0, 0)}


def test_metres_are_labelled_with_the_level_frame_and_the_autopilots_scan_starts_astern(rig):
    recover(rig)
    send = rig.sensors.sender()
    rig.wait_for(lambda: send() or rig.spin(0.1) or rig.clearances[-1].ahead > 10, "free water")
    scan, clockwise, cloud = (heard[-1] for heard in rig.ranges)
    assert {each.header.frame_id for each in (scan, cloud, rig.clearances[-1])} == {
        "base_footprint"
    }
    assert clockwise.header.frame_id == "base_footprint_frd"
    assert clockwise.angle_min == pytest.approx(-3.14159, abs=1e-4)
    known = [index for index, each in enumerate(clockwise.ranges) if each > 0]
    assert 28 <= min(known) < 36 < max(known) <= 44


def test_a_calibration_file_takes_the_place_of_a_wrong_camera_info(rig, tmp_path):
    send = rig.sensors.sender("focal length 1")
    error_saying(rig, rig.reports, "focal length", send)
    assert (
        "cannot read" in set_parameter(rig, "calibration_file", str(tmp_path / "ost.yaml")).reason
    )
    (tmp_path / "ost.yaml").write_text(OST_YAML)
    assert set_parameter(rig, "calibration_file", f"file://{tmp_path}/ost.yaml").successful
    assert diagnosis(rig, rig.reports, "line_found", send)[1]["metres"] == "ok"
    assert set_parameter(rig, "calibration_file", "").successful


def test_a_new_parameter_does_not_thaw_a_frozen_camera(rig):
    send = rig.sensors.sender("two buffers")
    error_saying(rig, rig.reports, "frozen", send)
    rig.ranges[0].clear()
    assert set_parameter(rig, "threads", 1).successful
    error_saying(rig, rig.reports, "frozen", send)
    assert not rig.ranges[0]


def test_the_debug_image_shows_the_horizon(rig):
    pictures = rig.listen(Image, "waterline/debug_image", decode_message)
    send = rig.sensors.sender()

    def has_horizon(picture):
        blue, green, red = picture[HORIZON - 1 : HORIZON + 2].T.astype(int)
        return (green - np.maximum(blue, red) > 120).any(axis=1).mean() > 0.5

    rig.wait_for(lambda: send() or rig.spin(0.1) or any(map(has_horizon, pictures)), "a horizon")
