"""Metres and result bags from `deepwl detect`."""

import json

import cv2
import numpy as np
import pytest
from deepwl_ros_msgs.msg import Waterline
from faults import OST_YAML, PITCH, RIVER
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rclpy.serialization import deserialize_message
from scenes import quaternion
from support import deepwl, noisy, refusal, write_trip

from deepwl_ros.io.writers.recording import recording
from deepwl_ros.node.message_types import message_class

MOUNTING = ["--camera-height", 1.5, "--camera-pitch", 5]


def scans(*arguments):
    lines = [json.loads(line) for line in deepwl("detect", *arguments).splitlines()]
    return np.array([line["metres"]["scan"] for line in lines], float)


def test_options_a_parameter_file_and_the_bags_own_transforms_give_the_same_metres(tmp_path):
    bag = write_trip(tmp_path / "trip", 3, optical=quaternion(-95, 0, -90))
    by_options = scans(bag, *MOUNTING)
    assert np.isfinite(by_options[:, 160:200]).all() and np.isnan(by_options[:, :90]).all()
    assert np.abs(by_options - scans(bag, *MOUNTING, "--attitude", "level"))[:, 180].max() > 0.2
    np.testing.assert_allclose(
        scans(bag, "--mounting", "tf", "--base-height", 0.5), by_options, atol=0.002
    )
    text = (
        "boat:\r\n  waterline:\r\n    ros__parameters: {camera_height: 15e-1, camera_pitch: 40}\r\n"
    )
    (tmp_path / "p.yaml").write_bytes(text.encode("utf-16"))
    np.testing.assert_array_equal(
        scans(bag, "--params-file", tmp_path / "p.yaml", "--camera-pitch", 5), by_options
    )


def test_a_picture_gives_metres_from_a_calibration_file_or_a_field_of_view(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), RIVER)
    (tmp_path / "ost.yaml").write_text(OST_YAML)
    mounted = [tmp_path, "--camera-height", 1, "--camera-pitch", PITCH + 8]
    by_file = scans(*mounted, "--calibration-file", tmp_path / "ost.yaml")[0, 150:210]
    assert 4 < np.median(by_file) < 8
    by_view = scans(*mounted, "--field-of-view", 70)[0, 150:210]
    np.testing.assert_allclose(by_view, by_file, rtol=0.03)
    assert "metres" not in json.loads(deepwl("detect", *mounted))
    assert "in degrees" in refusal("deepwl", "detect", *mounted, "--field-of-view", 1.22)


def test_a_video_gives_metres_from_a_field_of_view_with_the_boat_taken_as_level(tmp_path):
    with recording(tmp_path / "trip.mp4") as add:
        for index in range(3):
            add(noisy(RIVER, index), index / 10)
    mounted = [tmp_path / "trip.mp4", "--camera-height", 1, "--camera-pitch", PITCH + 8]
    assert 4 < np.median(scans(*mounted, "--field-of-view", 70)[-1, 150:210]) < 8


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**:\n\tros__parameters: {}", "is not YAML"),
        ("camera_height: 1", "has no ros__parameters"),
        ("/**: {ros__parameters: {camera_hieght: 1}}", "write camera_height"),
        ("/**:\n  ros__parameters:\n    camera_height: 1,5", "'1,5'; it must be a number"),
    ],
)
def test_a_bad_parameter_file_is_named(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    assert cause in refusal("deepwl", "detect", tmp_path, "--params-file", tmp_path / "p.yaml")


def test_a_results_bag_opens_in_the_formats_own_reader_and_in_ros(tmp_path):
    bag, results = write_trip(tmp_path / "trip", 3), tmp_path / "results.mcap"
    deepwl("detect", bag, *MOUNTING, "-o", results)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["results.mcap", "trip"]
    by_topic = {}
    with results.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for schema, channel, record, decoded in reader.iter_decoded_messages():
            native = deserialize_message(record.data, message_class(schema.name))
            assert native.header.stamp.nanosec == decoded.header.stamp.nanosec
            by_topic.setdefault(channel.topic.removeprefix("/waterline/"), []).append(native)
    assert {name: len(each) for name, each in by_topic.items()} == dict.fromkeys(
        ["polyline", "overlay", "scan", "scan_frd", "points", "clearance"], 3
    )
    assert by_topic["polyline"][0].status == Waterline.STATUS_LINE_FOUND
    np.testing.assert_allclose(
        [each.ranges for each in by_topic["scan"]], scans(bag, *MOUNTING), atol=0.001
    )
    assert "part of the input" in refusal("deepwl", "detect", bag, "-o", bag / "results.mcap")
