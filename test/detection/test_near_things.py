"""What the scan says of walls, small things and a covered lens, on real frames."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from obstacles import AHEAD, THINGS, Stage, dark, plain
from support import DATA

from deepwl_ros import Detector, Settings
from deepwl_ros.core.reduced import full_size
from deepwl_ros.detection.view import ImageQuality
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.tools.evaluation.predictions import detecting
from deepwl_ros.tools.evaluation.runner import run_evaluation, site_recording

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="set DEEPWL_DATA to labelled frames")


@cache
def stages():
    return [Stage(frame) for site in find_sites(DATA / "val") for frame in list(site)[::12]]


@pytest.mark.parametrize("name", THINGS)
def test_a_drawn_thing_gives_a_range(detector, name):
    _, distance, width, _ = thing = THINGS[name]
    seen = [
        stage.sees(detector.detect(stage.with_thing(*thing)), distance, width) for stage in stages()
    ]
    assert np.mean(seen) >= 0.9


def test_a_concrete_wall_gives_a_range_and_is_clear_nowhere(detector):
    (site,) = find_sites(DATA / "hard" / "dasha_a")
    stage = Stage(next(frame for frame in site if "0035_0278" in frame.name))
    to_the_left = stage.ranges(detector.detect(stage.image)).scan[AHEAD : AHEAD + 31]
    assert np.isfinite(to_the_left).all() and np.median(to_the_left) < 4


def test_reduced_decoding_sees_walls_as_well_as_full_decoding(detector):
    (site,) = find_sites(DATA / "hard" / "dasha_a")
    site = replace(site, pairs=site.pairs[::2])
    full, reduced = (
        run_evaluation([site_recording(site, working)], [detecting("", Settings())], 10).overall(0)
        for working in (full_size, detector.working_size)
    )
    assert full["near_seen"] >= 0.95
    for name in ("f1", "near_seen"):
        assert reduced[name] == pytest.approx(full[name], abs=0.01)


@pytest.mark.parametrize("thing", [(plain, 3, 20, 0.8), (dark, 4, 0.5, 0.5)], ids=["wall", "box"])
@pytest.mark.parametrize("rate", [5, 30])
def test_a_new_thing_reaches_the_scan_within_three_tenths_of_a_second(thing, rate):
    stage, tracking = stages()[0], Detector()
    for index in range(-3, 0):
        assert not stage.sees(tracking.detect(stage.image, index / rate), *thing[1:3])
    picture = stage.with_thing(*thing)
    found = [tracking.detect(picture, index / rate) for index in range(int(0.3 * rate) + 1)]
    assert not np.isinf(stage.ranges(found[0]).scan[AHEAD])
    assert stage.sees(found[-1], *thing[1:3])


def test_what_flashes_for_one_frame_gives_no_range():
    stage, tracking = stages()[0], Detector()
    flash = stage.with_thing(dark, 4, 0.5, 0.5)
    for index, picture in enumerate([stage.image, stage.image, flash, stage.image]):
        assert not stage.sees(tracking.detect(picture, index / 10), 4, 0.5)


@pytest.mark.parametrize("colour", [(0, 0, 0), (128, 128, 128), (50, 80, 110)])
@pytest.mark.parametrize("noise", [0, 4])
def test_nothing_is_clear_with_the_lower_half_covered(detector, colour, noise):
    rng = np.random.default_rng(0)
    for stage in stages()[::2]:
        picture = stage.image.copy()
        lower = picture[len(picture) // 2 :]
        lower[:] = (colour + rng.normal(0, noise, (*lower.shape[:2], 1))).clip(0)
        assert not np.isinf(stage.ranges(detector.detect(picture)).scan).any()


def test_real_water_is_not_taken_for_a_cover():
    for stage in stages():
        _, covered = ImageQuality(cv2.resize(stage.image, (320, 384))).maps(None)
        assert not covered[round(len(covered) * stage.horizon / len(stage.image)) + 2 :].any()


def test_a_dark_last_row_gets_no_line(detector):
    for frame in list(read_frames(DATA.parent / "clips" / "tour.mp4"))[::20]:
        lines = detector.detect(frame.image).polylines
        assert not any((line.points[:, 1] > 0.97 * len(frame.image)).mean() > 0.5 for line in lines)
