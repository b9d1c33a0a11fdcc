"""The installed node as a process, over real DDS."""

import signal
import subprocess
from dataclasses import fields

import numpy as np
import pytest
from deepwl_ros_msgs.msg import Polyline, Waterline
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nodes import ask, assert_same, call, diagnosis, start
from rcl_interfaces.srv import DescribeParameters
from sensor_msgs.msg import CompressedImage, Image
from support import (
    by_cv_bridge,
    camera_frames,
    deepwl,
    png,
    refusal,
    river,
    write_bag,
    write_site,
)

from deepwl_ros import Detector, Settings
from deepwl_ros.io.writers.ros_messages import STATUS_CODES
from deepwl_ros.node.message_types import header_at, image_message
from deepwl_ros.tools.ros.rig import node_command, stay_on_this_machine

RIVER = river()[0]


def test_the_node_publishes_what_the_detector_gives_under_the_frames_header(detector):
    with start() as rig:
        results, camera = (
            rig.results("/waterline/polyline"),
            rig.camera(topic="/camera/image_raw"),
        )
        # Sizes change, time runs backwards, and the last frame shows nothing.
        for index, image in enumerate([*camera_frames(), np.zeros_like(RIVER)]):
            header = header_at(10**12 - index * 123_456_789, f"camera{index}")
            result = ask(rig, camera, results, image_message(image, header))
            assert result.header == header
            assert_same(result, detector.detect(image))
        assert result.status == Waterline.STATUS_UNUSABLE


def test_the_node_follows_a_remapped_camera_from_compressed_to_best_effort(detector):
    with start(
        "-r", "camera/image_raw:=/bow/image", "-r", "__ns:=/boat", "-p", "use_sim_time:=true"
    ) as rig:
        results = rig.results("/boat/waterline/polyline")
        camera = rig.camera(CompressedImage, "/bow/image/compressed")
        assert_same(
            ask(rig, camera, results, CompressedImage(format="png", data=png(RIVER))),
            detector.detect(RIVER),
        )
        rig.node.destroy_publisher(camera)
        camera = rig.camera(Image, "/bow/image", reliable=False)
        assert_same(
            ask(rig, camera, results, image_message(RIVER, header_at(0))), detector.detect(RIVER)
        )


def test_every_fth_frame_gets_a_result_from_the_exhaustive_search():
    with start(
        "-p", "sample_interval:=3", "-p", "search:=exhaustive", "-p", "freeze_timeout:=0"
    ) as rig:
        results, camera = rig.results(), rig.camera()
        for index in range(7):
            camera.publish(image_message(RIVER, header_at(index)))
            rig.spin(0.05)
            rig.wait_for(lambda: len(results) > index // 3, "a result")  # noqa: B023
        assert [each.header.stamp.nanosec for each in results] == [0, 3, 6]
        assert_same(results[-1], Detector(search="exhaustive").detect(RIVER))


def test_table_ones_network_trains_exports_and_runs_in_the_node(tmp_path):
    site = write_site(tmp_path / "site", [0])
    deepwl(
        "train",
        site,
        "-o",
        tmp_path,
        "--recipe",
        "paper-stage1",
        "--network",
        "table1",
        "--samples",
        0.001,
        "--length",
        0.06,
        "--observing-field",
        480,
        "--recognizing-field",
        240,
    )
    deepwl("export", tmp_path, "--stride", 240, "--threshold", 1e-6)
    model = tmp_path / "wldetectnet_stage1.onnx"
    with start("-p", "search:=exhaustive", "-p", f"detect_model:={model}") as rig:
        results, camera = rig.results(), rig.camera()
        result = ask(rig, camera, results, image_message(RIVER, header_at(0)))
    assert result.polylines
    assert_same(result, Detector(search="exhaustive", detect_model=model).detect(RIVER))


def test_a_burst_is_answered_with_its_newest_frame_and_the_rest_are_accounted_for():
    with start("-p", "freeze_timeout:=0") as rig:
        results, camera = rig.results(), rig.camera()
        reports = rig.listen(DiagnosticArray, "/diagnostics")
        for index in range(3):
            camera.publish(image_message(RIVER, header_at(index)))
        rig.wait_for(lambda: results and results[-1].header.stamp.nanosec == 2, "the last frame")
        counts = diagnosis(rig, reports)[1]
    assert (counts["frames_received"], int(counts["frames_superseded"])) == ("3", 3 - len(results))


def test_bad_frames_are_counted_and_answered_as_unusable():
    with start() as rig:
        results = rig.listen(
            Waterline,
            "waterline/polyline",
            lambda each: each if each.header.stamp.sec < 9 else None,
        )
        reports = rig.listen(DiagnosticArray, "/diagnostics")
        diagnosis(rig, reports, "nothing publishes images on /camera/image_raw")
        camera = rig.camera(reliable=False)
        short = Image(
            header=header_at(5), height=480, width=640, step=1920, encoding="bgr8", data=b"short"
        )
        for bad in (Image(), short):
            result = ask(rig, camera, results, bad)
            assert (result.status, result.header.stamp) == (
                Waterline.STATUS_UNUSABLE,
                bad.header.stamp,
            )
        assert ask(rig, camera, results, image_message(RIVER, header_at(0))).polylines
        _, counts = diagnosis(rig, reports, "fastdds_large_frames")
        assert [
            counts[key] for key in ("frames_received", "bad_frames", "results_published")
        ] == list("321")
        status, _ = diagnosis(rig, reports, "truncated", lambda: camera.publish(short))
        assert status.level == DiagnosticStatus.ERROR


def test_cv_bridge_finds_the_blue_line_in_the_debug_image():
    with start() as rig:
        results, pictures = (
            rig.results(),
            rig.listen(Image, "waterline/debug_image"),
        )
        result = ask(rig, rig.camera(), results, image_message(RIVER, header_at(7)))
        rig.wait_for(lambda: pictures, "a debug image")
    assert pictures[0].header == result.header
    (picture,) = by_cv_bridge(pictures)
    assert {
        tuple(picture[round(each.y), round(each.x)]) for each in result.polylines[0].points
    } == {(255, 0, 0)}


def test_every_parameter_is_described():
    with start() as rig:
        names = [each.name for each in fields(Settings)]
        answer = call(rig, DescribeParameters, "describe_parameters", names=names)
    described = {each.name: each for each in answer.descriptors}
    assert len(described) == len(fields(Settings))
    assert all(each.description for each in described.values())
    assert described["sample_interval"].integer_range[0].from_value == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_the_middle_of_a_frame_ends_the_node_cleanly(number):
    with start("-p", "search:=exhaustive", "--log-level", "warn", stderr=subprocess.PIPE) as rig:
        rig.camera().publish(image_message(RIVER, header_at(0)))
        rig.spin(0.05)
        rig.process.send_signal(number)
        assert (rig.process.communicate(timeout=60)[1], rig.process.returncode) == (b"", 0)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("sample_interval:=0", "sample_interval is 0; it must be from 1"),
        ("threads:=many", "threads is 'many'"),
        ("sample_intervall:=2", "write sample_interval"),
        ("scout_model:=absent.onnx", "cannot read model absent.onnx"),
    ],
)
def test_a_bad_parameter_gets_one_line(rule, cause):
    stay_on_this_machine()
    assert cause in refusal(*node_command("-p", rule))


def test_a_parameter_file_under_the_wrong_node_name_is_not_passed_over(tmp_path):
    stay_on_this_machine()
    (tmp_path / "p.yaml").write_text("waterline_node:\n  ros__parameters:\n    stride: 32\n")
    assert "/** or /waterline" in refusal(*node_command("--params-file", tmp_path / "p.yaml"))
    (tmp_path / "p.yaml").write_text("")
    assert "is empty" in refusal(*node_command("--params-file", tmp_path / "p.yaml"))


def test_replay_plays_a_bag_into_the_node_with_its_headers(tmp_path):
    bag = write_bag(tmp_path / "trip", "mcap", {"/cam": [RIVER]})
    with start() as rig:
        results = rig.results()
        deepwl("replay", bag)
        rig.wait_for(lambda: results, "a result")
    assert results[0].header == header_at(100_000_005_000, "bow") and results[0].polylines


def test_the_demo_prints_polylines_and_saves_an_overlay(tmp_path):
    printed = deepwl("demo", "--overlay", tmp_path / "demo.png", "--sample-interval", 5)
    assert printed.count("line_found") == 2 and "points, confidence" in printed
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")


def test_recorded_messages_keep_their_layout():
    """A bag holds no field names, so any change here would make users' recordings unreadable."""
    assert list(Waterline.get_fields_and_field_types().items()) == [
        ("header", "std_msgs/Header"),
        ("status", "uint8"),
        ("width", "uint32"),
        ("height", "uint32"),
        ("polylines", "sequence<deepwl_ros_msgs/Polyline>"),
        ("processing_time", "float"),
    ]
    assert list(Polyline.get_fields_and_field_types().values()) == [
        "sequence<geometry_msgs/Point32>",
        "sequence<float>",
    ]
    assert {status.value: code for status, code in STATUS_CODES.items()} == {
        "unusable": 0,
        "line_found": 1,
        "open_water": 2,
        "no_water": 3,
    }
