import json

import cv2
import numpy as np
import pytest
from support import deepwl, png, points_of, refusal, river, write_bag, write_site, write_video

from deepwl_ros.io.readers.reader import read_frames


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_picture_gives_the_detectors_line_and_a_blue_overlay(detector, tmp_path):
    image = river()[0]
    (tmp_path / "café 1.png").write_bytes(png(image))
    deepwl(
        "detect",
        tmp_path / "café 1.png",
        "-o",
        tmp_path / "out.jsonl",
        "--overlay",
        tmp_path / "out.png",
    )
    (record,) = records((tmp_path / "out.jsonl").read_text())
    polylines = record.pop("polylines")
    assert record == {
        "format": 1,
        "frame": "café 1.png",
        "index": 0,
        "stamp": None,
        "size": [640, 480],
        "status": "line_found",
    }
    points = np.vstack([line["points"] for line in polylines])
    np.testing.assert_allclose(points, np.vstack(points_of(detector.detect(image))), atol=0.02)
    x, y = np.rint(points).astype(int).T
    assert (cv2.imread(str(tmp_path / "out.png"))[y, x] == (255, 0, 0)).all()


def test_a_video_is_sampled_and_its_overlay_keeps_the_pace(tmp_path):
    video = write_video(tmp_path / "trip.mp4", [0, 40, 90, 300, 340])
    found = records(
        deepwl("detect", video, "--sample-interval", 2, "--overlay", tmp_path / "out.mp4")
    )
    assert [(each["index"], each["stamp"], each["status"]) for each in found] == [
        (0, 0, "unusable"),
        (2, 0.09, "unusable"),
        (4, 0.34, "unusable"),
    ]
    assert [frame.time for frame in read_frames(tmp_path / "out.mp4")] == [0, 0.09, 0.34]


def test_a_bad_frame_in_a_bag_is_reported_and_the_rest_are_detected(tmp_path):
    bag = write_bag(tmp_path / "trip", "mcap", {"/cam/compressed": [b"junk", png(river()[0])]})
    bad, good = records(deepwl("detect", bag))
    assert (bad["status"], good["status"], good["stamp"]) == ("unusable", "line_found", 101.000005)
    assert "truncated" in bad["fault"]


@pytest.mark.parametrize("name", ["a.jpg", "a.mp4", "a.mcap", "a.db3", "a.bag", "a.txt"])
@pytest.mark.parametrize("contents", [None, b"", b"not what its name says"])
def test_an_unreadable_input_gets_one_line_and_no_output(tmp_path, name, contents):
    if contents is not None:
        (tmp_path / name).write_bytes(contents)
    before = list(tmp_path.iterdir())
    assert name in refusal(
        "deepwl",
        "detect",
        tmp_path / name,
        "-o",
        tmp_path / "out.jsonl",
        "--overlay",
        tmp_path / "out.mp4",
    )
    assert list(tmp_path.iterdir()) == before


def test_a_failure_halfway_leaves_the_earlier_output_alone(tmp_path):
    site = write_site(tmp_path / "site", [0, 1])
    (site / "images" / "2.jpg").write_bytes(cv2.imencode(".jpg", river()[0])[1].tobytes()[:9000])
    (tmp_path / "out.jsonl").write_text("earlier")
    assert "2.jpg" in refusal(
        "deepwl", "detect", site, "-o", tmp_path / "out.jsonl", "--overlay", tmp_path / "out.mp4"
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "site"]
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_bad_options_get_one_line(tmp_path):
    site = write_site(tmp_path, [0, 1])
    frame = site / "images" / "0.png"
    for arguments, cause in [
        ([frame, "--sample-interval", 0], "sample_interval is 0"),
        ([frame, "--stride", "wide"], "--stride"),
        ([frame, "--scout-model", frame], "not an ONNX model"),
        ([frame, "--overlay", frame], "destroy the input"),
        ([site, "--overlay", frame], "destroy the input"),
        ([frame, "-o", frame], "would destroy the input"),
        ([frame, "-o", frame / "out.jsonl"], "cannot write"),
        ([site, "--overlay", tmp_path / "out.png"], "name an .mp4"),
    ]:
        assert cause in refusal("deepwl", "detect", *arguments)


def test_no_output_replaces_a_file_that_the_settings_name(tmp_path):
    site = write_site(tmp_path / "site", [0])
    mask, parameters, link = site / "masks" / "0.png", tmp_path / "boat.json", tmp_path / "link.png"
    parameters.write_text(json.dumps({"/**": {"ros__parameters": {"ignore_mask": str(mask)}}}))
    link.symlink_to(mask)
    for command, *arguments in [
        ("detect", "--ignore-mask", mask, "--overlay", mask),
        ("detect", "--params-file", parameters, "--overlay", link),
        ("demo", "--ignore-mask", mask, "--overlay", mask),
        ("evaluate", "--params-file", parameters, "--json", parameters),
    ]:
        assert "destroy the input" in refusal("deepwl", command, site / "images", *arguments)


def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path):
    (tmp_path / "vast.pgm").write_bytes(b"P5 20000 20000 255\n")
    assert "larger than 8K" in refusal("deepwl", "detect", tmp_path / "vast.pgm")
