"""Metres, silence, the lifecycle and live parameters, with the installed node."""

import importlib.util
import itertools
import json
import re
import signal
import subprocess

import numpy as np
import pytest
from deepwl_ros_msgs.msg import Waterline
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nodes import ask, call, diagnosis, error_saying, parameters, set_parameter, start
from rcl_interfaces.srv import GetParameters
from rclpy.serialization import serialize_message
from scenes import info_fields, quaternion
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2
from support import deepwl, noisy, river, write_trip
from visualization_msgs.msg import ImageMarker

from deepwl_ros.io.readers.frame import stamp_of
from deepwl_ros.node.message_types import header_at, image_message
from deepwl_ros.tools.ros.rig import node_command

RIVER = river()[0]
INFO = CameraInfo(**info_fields(size=(640, 480)) | {"d": []})
MOUNTING = {"camera_height": 1.5, "camera_pitch": 5}


def sender(camera, gaps=(10**8,)):
    stamps = enumerate(itertools.accumulate(itertools.cycle(gaps)))

    def send():
        index, stamp = next(stamps)
        camera.publish(image_message(noisy(RIVER, index), header_at(stamp)))

    return send


def test_a_replay_that_waits_gives_the_lines_and_metres_of_detect_and_can_be_scored(tmp_path):
    bag = write_trip(tmp_path / "trip", 9, bad={4})
    options = ["--camera-height", 1.5, "--camera-pitch", 5, "--sample-interval", 2]
    offline = [json.loads(line) for line in deepwl("detect", bag, *options).splitlines()]
    with start(*parameters(**MOUNTING, sample_interval=2, use_sim_time="true")) as rig:
        results, clouds = rig.results(), rig.listen(PointCloud2, "waterline/points")
        scans, mirrored = (
            rig.listen(LaserScan, f"waterline/{name}") for name in ("scan", "scan_frd")
        )
        with subprocess.Popen(
            ["deepwl", "replay", bag, "--wait", "--clock"], stdout=subprocess.PIPE, text=True
        ) as replay:
            rig.wait_for(lambda: replay.poll() is not None, "the replay")
            assert "9 frames: 5 results for 5 sampled, 0 dropped" in replay.stdout.read()
        rig.spin(0.3)
    known = [each for each in scans if not np.isnan(each.ranges).all()]
    del offline[2]
    for line, result, scan in zip(offline, results, known, strict=True):
        assert scan.header.stamp == result.header.stamp and scan.header.frame_id == "base_link"
        np.testing.assert_allclose(scan.ranges, np.array(line["metres"]["scan"], float), atol=1e-3)
        for ours, theirs in zip(line["polylines"], result.polylines, strict=True):
            np.testing.assert_allclose(
                [(p.x, p.y) for p in theirs.points], ours["points"], atol=0.01
            )
    cloud = [each for each in clouds if each.width][-1]
    assert [each.name for each in cloud.fields] == [
        "x",
        "y",
        "z",
        "confidence",
        "range_uncertainty",
    ]
    np.testing.assert_allclose(
        np.frombuffer(cloud.data, "<f4").reshape(-1, 5),
        np.array(line["metres"]["points"], float),
        atol=1e-3,
    )
    clockwise = next(
        each
        for each in mirrored
        if each.header.stamp == scan.header.stamp and not np.isnan(each.ranges).all()
    )
    assert len(clockwise.ranges) == 72 and clockwise.ranges[40] == min(scan.ranges[158:163])

    recorded = {stamp_of(each.header): serialize_message(each) for each in results}
    boat = write_trip(tmp_path / "boat", 9, results=recorded)
    deepwl("evaluate", boat, "--recorded", "--json", tmp_path / "boat.json")
    figures = json.loads((tmp_path / "boat.json").read_text())["models"][0]["mean"]
    assert (figures["frames"], figures["unanswered"], figures["line_found"]) == (4, 5, 1)


def test_a_replay_in_real_time_reports_the_frames_that_a_stopped_node_drops(tmp_path):
    command = ["deepwl", "replay", write_trip(tmp_path / "trip", 20, optical=quaternion())]
    with start() as rig:
        results = rig.results()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as replay:
            rig.wait_for(lambda: results, "the first result")
            rig.process.send_signal(signal.SIGSTOP)
            printed = replay.communicate()[0]
        rig.process.send_signal(signal.SIGCONT)
    answered, dropped = re.search(r"(\d+) results for 20 sampled, (\d+) dropped", printed).groups()
    assert int(dropped) == 20 - int(answered) > 0


def test_pixels_flow_while_diagnostics_say_what_metres_lack():
    with start() as rig:
        reports, results = rig.listen(DiagnosticArray, "/diagnostics"), rig.results()
        scans, send = rig.listen(LaserScan, "waterline/scan"), sender(rig.camera())
        status, values = diagnosis(rig, reports, "line_found", send)
        assert status.level == DiagnosticStatus.OK and "mounting is not given" in values["metres"]
        assert set_parameter(rig, "camera_height", 2).successful
        error_saying(rig, reports, "no CameraInfo has come on /camera/camera_info", send)
        scans.clear()
        calibration = rig.camera(CameraInfo, "camera/camera_info", reliable=False)
        calibration.publish(CameraInfo(width=640, height=480))
        diagnosis(rig, reports, "not calibrated", send)
        calibration.publish(INFO)
        diagnosis(rig, reports, "no Imu message", send)
        assert results[-1].polylines and not scans
        assert set_parameter(rig, "attitude", "level").successful
        assert diagnosis(rig, reports, "line_found", send)[1]["metres"] == "ok"
        rig.wait_for(lambda: scans, "a scan")


def test_frames_that_go_missing_name_the_likely_cause():
    with start() as rig:
        reports, camera = rig.listen(DiagnosticArray, "/diagnostics"), rig.camera(reliable=False)
        send = sender(camera, gaps=(10**8, 10**8, 3 * 10**8))
        status, values = diagnosis(rig, reports, "go missing", send)
    assert "fastdds_large_frames" in status.message and int(values["frames_missing"]) > 3


def test_a_change_takes_effect_and_a_bad_one_is_refused_with_its_reason():
    with start() as rig:
        results, camera = rig.results(), rig.camera()
        assert set_parameter(rig, "ignore_polygons", "0,0 0.5,0 0.5,1 0,1").successful
        for name, value, reason in [
            ("ignore_polygons", "0,0 640,0 9,9", "from 0 to 1"),
            ("scout_model", "absent.onnx", "cannot read model"),
            ("stride", 400, "must be from 8 to 64"),
            ("threads", "two", "whole number"),
            ("camera_height", -1.0, "0.0"),
        ]:
            answer = set_parameter(rig, name, value)
            assert not answer.successful and reason in answer.reason
        (kept,) = call(rig, GetParameters, "get_parameters", names=["ignore_polygons"]).values
        assert kept.string_value == "0,0 0.5,0 0.5,1 0,1"
        (line,) = ask(rig, camera, results, image_message(RIVER, header_at(0))).polylines
        assert 320 < min(point.x for point in line.points) < 340


def test_the_node_follows_its_lifecycle():
    def change(label="", **fields):
        transition = Transition(label=label, **fields)
        return call(rig, ChangeState, "change_state", transition=transition).success

    with start(*parameters(autostart="false")) as rig:
        results = rig.listen(Waterline, "waterline/polyline")
        assert call(rig, GetState, "get_state").current_state.label == "unconfigured"
        assert change("configure") and not results and change("activate")
        camera = rig.camera()
        camera.publish(image_message(RIVER, header_at(0)))
        rig.wait_for(lambda: any(each.polylines for each in results), "a line")
        for number in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE, 99):
            assert not change(id=number)
        assert not change("configure") and change(id=Transition.TRANSITION_DEACTIVATE)
        rig.wait_for(lambda: not camera.get_subscription_count(), "the node to stop listening")
        rig.spin(0.2)
        count = len(results)
        rig.spin(0.5)
        assert len(results) == count and results[-1].status == Waterline.STATUS_UNUSABLE
        assert not change("deactivate"), "and the node lives on"
        assert change("activate") and rig.camera()


def test_two_cameras_in_two_namespaces_do_not_collide():
    with (
        start("-r", "__ns:=/bow") as rig,
        subprocess.Popen(node_command("-r", "__ns:=/aft")) as other,
    ):
        try:
            reports, overlays = (
                rig.listen(DiagnosticArray, "/diagnostics"),
                rig.listen(ImageMarker, "/aft/waterline/overlay"),
            )
            heard = {name: rig.results(f"/{name}/waterline/polyline") for name in ("bow", "aft")}
            for name, image in (("bow", RIVER), ("aft", river((320, 240))[0])):
                rig.camera(Image, f"/{name}/camera/image_raw").publish(
                    image_message(image, header_at(0))
                )
            rig.wait_for(
                lambda: all(heard.values()) and any(each.points for each in overlays), "both"
            )
            assert [[each.width for each in results] for results in heard.values()] == [
                [640],
                [320],
            ]
            names = {"/bow/waterline", "/aft/waterline"}
            rig.wait_for(lambda: {each.status[0].name for each in reports} == names, "both reports")
        finally:
            other.terminate()


@pytest.mark.skipif(not importlib.util.find_spec("tf2_ros"), reason="needs a full ROS 2 install")
def test_the_mounting_comes_from_tf():
    from tf2_ros import StaticTransformBroadcaster

    link = TransformStamped(header=header_at(0, "base_link"), child_frame_id="camera")
    link.transform.translation.z = 1.5
    for name, value in quaternion(-95, 0, -90).items():
        setattr(link.transform.rotation, name, value)
    found = []
    for mounting in ({"mounting": "tf"}, MOUNTING):
        with start(
            *parameters(**mounting, attitude="level", track="false", freeze_timeout=0)
        ) as rig:
            broadcaster = StaticTransformBroadcaster(rig.node)
            broadcaster.sendTransform(link)
            scans = rig.listen(
                LaserScan,
                "waterline/scan",
                lambda each: None if np.isnan(each.ranges).all() else each,
            )
            rig.camera(CameraInfo, "camera/camera_info").publish(INFO)
            diagnosis(
                rig,
                rig.listen(DiagnosticArray, "/diagnostics"),
                "line_found",
                sender(rig.camera()),
            )
            found.append(scans[-1].ranges)
    np.testing.assert_allclose(*found, atol=1e-3)
