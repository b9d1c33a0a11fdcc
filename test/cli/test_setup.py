"""`deepwl setup` on recordings whose mounting is known."""

import json
import subprocess
from functools import cache

import cv2
import numpy as np
import pytest
import yaml
from support import DATA, deepwl, refusal
from voyage import BOW, SIZE, Voyage

from deepwl_ros.io.labels.sites import find_sites

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="set DEEPWL_DATA to labelled frames")


@cache
def frame_of(site, index):
    (found,) = find_sites(DATA / "val" / site)
    path, label = found.pairs[index]
    image = cv2.imread(str(path))
    return image, label.water_for(image.shape[1::-1])


def lake(**changes):
    return Voyage(*frame_of("intcatch_ter2", 0), **changes)


def river(**changes):
    return Voyage(*frame_of("usvinland_x19", 10), river_speed=1.5, turning=15, **changes)


def set_up(folder, voyage, *options, **sensors):
    """The exit status, the parameters that were written, and what was left open."""
    bag, output = voyage.write(folder / "bag", **sensors), folder / "boat.yaml"
    command = ["deepwl", "setup", bag, "--camera-height", "1", "--output", output, *options]
    run = subprocess.run(command, capture_output=True, text=True)
    assert output.exists() == output.with_suffix(".jpg").exists()
    written = (
        yaml.safe_load(output.read_text())["/**"]["ros__parameters"] if output.exists() else {}
    )
    return run.returncode, written, run.stderr


def assert_mounting(written, voyage):
    assert written["camera_pitch"] == pytest.approx(voyage.pitch, abs=0.5)
    assert written["camera_roll"] == pytest.approx(voyage.roll, abs=0.5)


def test_the_file_gives_the_mounting_and_leaves_no_line_on_the_bow(tmp_path):
    voyage = lake()
    status, written, _ = set_up(tmp_path, voyage, "--boat-width", "0.6")
    assert status == 0 and written["boat_width"] == 0.6 and written["attitude_error"] < 0.6
    assert_mounting(written, voyage)
    assert written["camera_delay"] == pytest.approx(voyage.delay, abs=0.02)

    options = ("--params-file", tmp_path / "boat.yaml", "--sample-interval", 4)
    rows = [json.loads(row) for row in deepwl("detect", tmp_path / "bag", *options).splitlines()]
    bow = cv2.dilate(cv2.fillPoly(np.zeros(SIZE[::-1]), [BOW], 1), np.ones((7, 7)))
    x, y = np.vstack([line["points"] for row in rows for line in row["polylines"]]).astype(int).T
    assert not bow[y, x].any() and np.ptp(x) > 0.9 * SIZE[0]
    assert np.mean(["inf" in row["metres"]["scan"] for row in rows if row.get("metres")]) > 0.8


def test_near_banks_and_speed_do_not_mislead_it_nor_does_a_camera_upside_down(tmp_path):
    voyage = river(roll=177, pitch=-2, delay=0.2, bow=None)
    status, written, _ = set_up(tmp_path, voyage, "--camera-roll", "180")
    assert status == 0 and written["ignore_polygons"] == ""
    assert_mounting(written, voyage)
    assert written["camera_delay"] == pytest.approx(voyage.delay, abs=0.02)


def test_a_moored_boat_gets_a_message_and_no_file(tmp_path):
    status, written, said = set_up(tmp_path, lake(turning=0, rocking=1.5, seconds=7))
    assert (status, written) == (2, {})
    assert "figure of eight" in said and "Cannot tell the hull" in said


def test_with_no_imu_a_far_waterline_gives_the_tilt(tmp_path):
    voyage = lake(rocking=1, seconds=9)
    status, written, _ = set_up(tmp_path, voyage, imu=False)
    assert status == 0 and written["attitude"] == "level" and "camera_delay" not in written
    assert_mounting(written, voyage)
    assert 0.8 < written["attitude_error"] < 1.6


def test_with_no_imu_near_banks_give_no_guess_and_no_metres(tmp_path):
    status, written, said = set_up(tmp_path, river(seconds=5), imu=False)
    assert status == 2 and "--bank-distance" in said and written.keys() == {"ignore_polygons"}


def test_a_taped_distance_lowers_the_line_by_the_angle_that_it_gives(tmp_path):
    voyage = lake(turning=0, rocking=0.3, seconds=2)
    _, written, _ = set_up(tmp_path, voyage, "--bank-distance", "20")
    assert written["camera_pitch"] == pytest.approx(voyage.pitch + np.degrees(1 / 20), abs=0.5)


def test_with_no_camera_info_it_finds_the_hull_and_names_what_is_missing(tmp_path):
    status, written, said = set_up(tmp_path, lake(seconds=3), camera_info=False)
    assert status == 2 and "CameraInfo" in said and written.keys() == {"ignore_polygons"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "new.yaml"], "--camera-height"),
        (["-o", "new.yaml", "--camera-height", "45"], "metres"),
        (["-o", "new.jpg", "--camera-height", "1"], ".yaml"),
        (["-o", "old.yaml", "--camera-height", "1"], "never overwritten"),
    ],
)
def test_a_bad_request_is_refused_before_the_recording_is_read(
    tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.yaml").write_text("mine")
    assert cause in refusal("deepwl", "setup", "missing.mcap", *options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
