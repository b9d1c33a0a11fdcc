"""`deepwl detect --output shore.geojson`, on a drawn pond."""

import json
import subprocess

import numpy as np
import pytest
from course import DEGREE, GPS, IMU, INFO, MOUNTING, ORIGIN, SHORE, off_shore, view_at, write_course
from support import refusal, write_site


def mapped(bag, *options):
    """The file's notes, and the places and uncertainties of each kind of feature."""
    path = bag.with_suffix(".geojson")
    command = ["deepwl", "detect", bag, "-o", path, *options]
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    whole, kinds = json.loads(path.read_text()), {}
    assert all(note in run.stderr for note in whole["notes"])
    for feature in whole["features"]:
        about, degrees = feature["properties"], feature["geometry"]["coordinates"]
        places = (np.reshape(degrees, (-1, 2)) - ORIGIN) * DEGREE
        rows = kinds.setdefault(about["kind"], [])
        rows += [(*place, about["uncertainty"]) for place in places]
    return " ".join(whole["notes"]), {kind: np.array(rows) for kind, rows in kinds.items()}


def test_the_shoreline_of_a_known_pond_is_whole_and_within_its_uncertainty(tmp_path):
    notes, kinds = mapped(write_course(tmp_path / "lap"), *MOUNTING)
    places, uncertainties = kinds["shore"][:, :2], kinds["shore"][:, 2]
    assert np.mean(off_shore(places) <= uncertainties) >= 0.9
    # The uncertainty, and with it the points' spacing, follows the model's confidence.
    assert np.median(uncertainties) < 5 and np.median(off_shore(places)) < 1
    assert np.mean(np.linalg.norm(SHORE[:, None] - places, axis=2).min(axis=1) < 3) > 0.85
    assert "yaw +117 degrees" in notes and len(kinds["track"]) == 37


@pytest.mark.parametrize(
    ("without", "options", "lack"),
    [
        ([IMU], MOUNTING, "no Imu message"),
        ([INFO], MOUNTING, "no CameraInfo"),
        ([], [], "mounting is not given"),
    ],
)
def test_a_bag_that_gives_no_shoreline_gives_its_track_and_says_why(
    tmp_path, without, options, lack
):
    notes, kinds = mapped(write_course(tmp_path / "lap", 12, 1, without), *options)
    assert lack in notes and list(kinds) == ["track"]


def test_a_gps_that_is_too_slow_gives_its_fixes_and_is_named(tmp_path):
    bag = write_course(
        tmp_path / "lap", 15, 1, picture=lambda time: view_at(0) if time < 1 else None, fix_every=5
    )
    notes, kinds = mapped(bag, *MOUNTING)
    assert "only every 5 s" in notes and len(kinds["track"]) == 4 and "shore" not in kinds


def test_with_no_gps_nothing_is_written(tmp_path):
    bag, site = write_course(tmp_path / "lap", 1, 1, [GPS]), write_site(tmp_path / "site", [0])
    for source, options, cause in [
        (bag, [], "no NavSatFix message"),
        (bag, ["--gps-topic", "/fix"], "no NavSatFix topic /fix"),
        (site, [], "not a bag"),
    ]:
        assert cause in refusal("deepwl", "detect", source, "-o", tmp_path / "a.geojson", *options)
    assert sorted(tmp_path.iterdir()) == [bag, site]
