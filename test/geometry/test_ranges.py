"""The rules that turn one frame's findings into ranges, on exact geometry."""

import numpy as np
import pytest
from scenes import SIZE, info, project, waterline_of

from deepwl_ros import Settings, Status, Waterline
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.ranges import longest_range, measure

AHEAD = 180  # the bin of bearing 0
CAMERA = Camera.from_info(info())


def ranges_of(waterline, **changes):
    settings = Settings(**{"camera_height": 1, **changes})
    range_max = longest_range(CAMERA, settings.camera_height, settings)
    return measure(waterline, CAMERA, Pose.from_settings(settings), range_max, settings)


def across(metres, half_width):
    pixels, seen = project(np.linspace((metres, half_width), (metres, -half_width), 200), info())
    return pixels[seen]


FAR_BANK = across(200, 200)


def test_water_up_to_a_far_bank_is_clear():
    ranges = ranges_of(waterline_of(FAR_BANK))
    assert ranges.scan[AHEAD] == np.inf and ranges.seen_to[AHEAD] == ranges.range_max
    assert ranges.above_horizon[AHEAD] == pytest.approx(-np.degrees(1 / 200), abs=0.01)
    assert np.isnan(ranges.scan[0]) and ranges.seen_to[0] == 0 and not ranges.at_foot.any()


def test_what_breaks_the_water_and_has_no_line_leaves_the_bearing_unknown():
    glare, islet = np.ones((64, 96), bool), waterline_of(FAR_BANK).water
    glare[36:40, 44:52], islet[600:660, 650:800] = False, -1
    for waterline in (
        waterline_of(FAR_BANK[FAR_BANK[:, 0] < 600], FAR_BANK[FAR_BANK[:, 0] > 800]),
        waterline_of(FAR_BANK, new_land=across(6, 0.2)),
        waterline_of(FAR_BANK, watched=glare),
        waterline_of(FAR_BANK, water=islet),
    ):
        ranges = ranges_of(waterline)
        assert np.isnan(ranges.scan[AHEAD]) and ranges.scan[AHEAD + 25] == np.inf
        assert ranges.seen_to[AHEAD] < 8


@pytest.mark.parametrize(("pitch", "seen"), [(0, True), (-8, False)])
def test_water_before_an_unconfirmed_far_bank_is_seen_but_not_clear(pitch, seen):
    beside = waterline_of(FAR_BANK[FAR_BANK[:, 0] < 400], doubts=across(200, 20))
    ranges = ranges_of(beside, camera_pitch=pitch)
    assert np.isnan(ranges.scan[AHEAD]) and ranges.seen_to[AHEAD] == seen * ranges.range_max


def test_an_unusable_frame_knows_nothing_whatever_its_maps_say():
    clear = waterline_of(FAR_BANK)
    ranges = ranges_of(Waterline(Status.UNUSABLE, *SIZE, water=clear.water, watched=clear.watched))
    assert np.isnan(ranges.scan).all() and not ranges.seen_to.any()


@pytest.mark.parametrize("bank", [FAR_BANK, across(6, 5)])
def test_unconfirmed_land_gives_a_range_and_erases_none(bank):
    scan = ranges_of(waterline_of(bank, doubts=across(4, 0.5))).scan
    assert scan[AHEAD] == pytest.approx(4, abs=0.01)
    assert scan[AHEAD + 20] == ranges_of(waterline_of(bank)).scan[AHEAD + 20]


def test_land_too_new_to_believe_erases_no_confirmed_range():
    ranges = ranges_of(waterline_of(across(6, 5), new_land=across(4, 0.5)))
    assert ranges.scan[AHEAD] == pytest.approx(6, abs=0.01)
    assert ranges.seen_to[AHEAD] == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize("error", [-20, -8, -2, 8, 20])
def test_nothing_is_clear_before_a_far_bank_when_the_pitch_is_wrong(error):
    ranges = ranges_of(waterline_of(FAR_BANK), camera_pitch=error)
    assert not np.isinf(ranges.scan).any()
    assert ranges.above_horizon[AHEAD] == pytest.approx(-error - 0.29, abs=0.05)
    assert (ranges.seen_to[AHEAD] == 0) == (error < 0)


def test_a_line_above_the_horizon_removes_no_near_range():
    scan = ranges_of(waterline_of(FAR_BANK - (0, 150), doubts=across(3, 0.5))).scan
    assert scan[AHEAD] == pytest.approx(3, abs=0.01) and np.isnan(scan[AHEAD + 25])


@pytest.mark.parametrize(("pitch", "clear"), [(0, False), (30, False), (33, True), (40, False)])
def test_open_water_is_clear_if_the_view_ends_between_the_limit_and_the_sky(pitch, clear):
    maps = {"water": np.ones((270, 360), np.float32), "watched": np.ones((64, 96), bool)}
    scan = ranges_of(Waterline(Status.OPEN_WATER, *SIZE, **maps), camera_pitch=pitch).scan
    assert scan[AHEAD] == np.inf if clear else np.isnan(scan[AHEAD])


@pytest.mark.parametrize(("ahead", "height"), [(0, 1), (3, 0.3), (-0.5, 1)])
def test_land_at_the_foot_of_the_frame_is_as_near_as_the_view_begins(ahead, height):
    water = waterline_of(FAR_BANK).water
    water[640:, 600:850] = -1
    top_edge = np.array([[850.0, 640.0], [600.0, 640.0]])
    waterline = waterline_of(FAR_BANK, top_edge, water=water)
    ranges = ranges_of(waterline, camera_x=ahead, camera_height=height)
    foot = height * CAMERA.focal[1] / (SIZE[1] - CAMERA.centre[1])
    assert ranges.scan[AHEAD] - ahead == pytest.approx(foot, rel=0.05)
    assert ranges.at_foot[AHEAD] and ranges.seen_to[AHEAD] == 0


def test_the_edge_of_a_cover_is_no_bank_and_nothing_over_it_is_clear():
    covered = np.zeros((64, 96), bool)
    covered[48:, :60] = True
    cover_edge = np.array([[900.0, 810.0], [0.0, 810.0]])
    for lines in ([FAR_BANK], [FAR_BANK, cover_edge]):
        ranges = ranges_of(waterline_of(*lines, watched=~covered, covered=covered))
        assert np.isnan(ranges.scan[AHEAD : AHEAD + 35]).all()
        assert ranges.seen_to[AHEAD] == 0 and ranges.scan[AHEAD - 25] == np.inf
