import numpy as np
import pytest
from scenes import info, project, waterline_of

from deepwl_ros import Settings
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.clearance import (
    Clearance,
    FreeWater,
    SteadyClearance,
    free_water,
    shows_way_ahead,
)
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.ranges import measure
from deepwl_ros.geometry.viewpoint import Viewpoint

LIMIT = 20.0


def bank(start, end):
    pixels, seen = project(np.linspace(start, end, 200), info())
    return pixels[seen]


FAR_BANK = bank((200, 200), (200, -200))


def looked_at(waterline, **changes):
    settings = Settings(camera_height=1, **changes)
    view = Viewpoint(Camera.from_info(info()), Pose.from_settings(settings), LIMIT)
    return measure(waterline, view.camera, view.pose, LIMIT, settings), view


def clearance_of(waterline, width=1.0, **changes):
    return SteadyClearance().update(free_water(*looked_at(waterline, **changes), width), 0, False)


def test_open_water_is_free_to_the_limit():
    assert clearance_of(waterline_of(FAR_BANK)) == pytest.approx([LIMIT] * 3, rel=0.001)


@pytest.mark.parametrize(("width", "ahead"), [(1, LIMIT), (2.5, 6)])
def test_only_what_is_in_the_boats_way_counts_as_ahead(width, ahead):
    buoy = waterline_of(FAR_BANK, bank((6, 1.4), (6, 1)))
    assert clearance_of(buoy, width).ahead == pytest.approx(ahead, rel=0.02)


def test_each_side_has_its_own_bank():
    canal = waterline_of(FAR_BANK, bank((3, 2), (18, 2)), bank((6, -4), (18, -4)))
    assert clearance_of(canal) == pytest.approx([LIMIT, 2, 4], rel=0.03)


def test_land_at_the_foot_of_the_frame_leaves_no_water_ahead():
    water = waterline_of(FAR_BANK).water
    water[640:, 600:850] = -1
    assert clearance_of(waterline_of(FAR_BANK, water=water)).ahead == 0


def test_water_counts_only_as_far_as_it_is_seen():
    glare = np.ones((64, 96), bool)
    glare[36:40, 44:52] = False
    assert 5 < clearance_of(waterline_of(FAR_BANK, watched=glare)).ahead < 7


def test_a_camera_that_looks_aside_is_not_blind_but_proves_no_water_ahead():
    aside = waterline_of(FAR_BANK)
    assert shows_way_ahead(*looked_at(aside, camera_yaw=90), 1.0)
    assert clearance_of(aside, camera_yaw=90) == (0, LIMIT, 0)


def test_the_way_ahead_is_shown_by_a_range_in_it_or_by_knowing_most_of_it():
    sides = FAR_BANK[FAR_BANK[:, 0] < 500], FAR_BANK[FAR_BANK[:, 0] > 900]
    assert shows_way_ahead(*looked_at(waterline_of(FAR_BANK)), 1.0)
    assert not shows_way_ahead(*looked_at(waterline_of(*sides)), 1.0)
    assert shows_way_ahead(*looked_at(waterline_of(*sides, bank((5, 0.1), (5, 0)))), 1.0)


def steadied(*aheads):
    """At 10 Hz. None is a frame that shows nothing."""
    steady = SteadyClearance()
    waters = (FreeWater(*[Clearance(each, 1, 1)] * 2) if each else FreeWater() for each in aheads)
    return [steady.update(water, index / 10, False).ahead for index, water in enumerate(waters)]


def test_it_falls_at_once_and_rises_after_a_steady_second():
    assert steadied(9, 2, *[9] * 11) == [9, *[2] * 10, 9, 9]


def test_it_outlasts_one_bad_frame_but_not_a_lost_view():
    assert steadied(9, None, 9, None, None, None) == [9, 9, 9, 9, 9, 0]


def test_it_is_zero_when_blind():
    steady, water = SteadyClearance(), FreeWater(seen=Clearance(9, 9, 9))
    assert steady.update(water, 0, False) == (9, 9, 9)
    assert steady.update(water, 0.1, True) == (0, 0, 0)
