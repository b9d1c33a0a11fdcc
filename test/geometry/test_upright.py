import numpy as np
import pytest
from scenes import LENSES, info, waterline_of

from deepwl_ros import Settings
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose, camera_rotation
from deepwl_ros.geometry.upright import (
    turned_camera,
    turned_image,
    turned_pose,
    turned_waterline,
    turns_to_upright,
)

PIXELS = np.array([[100.0, 900.0], [1300.0, 700.0], [600.0, 1000.0]])


@pytest.mark.parametrize(
    ("roll", "turns"), [(0, 0), (40, 0), (90, 3), (-85, 1), (180, 2), (-170, 2)]
)
def test_a_rolled_camera_is_turned_back_by_the_nearest_quarter(roll, turns):
    assert turns_to_upright(camera_rotation(Settings(camera_roll=roll, camera_pitch=20))) == turns


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_points_and_maps_turn_with_the_picture(turns):
    picture = np.zeros((1080, 1440), np.uint8)
    picture[tuple(PIXELS.astype(int).T[::-1])] = 1
    maps = dict.fromkeys(["water", "watched", "covered", "lasting"], picture)
    turned = turned_waterline(waterline_of(PIXELS, doubts=PIXELS, new_land=PIXELS, **maps), turns)
    picture = turned_image(picture, turns)
    assert picture.shape == (turned.height, turned.width)
    for points in (turned.polylines[0].points, turned.doubts, turned.new_land):
        assert picture[tuple(points.astype(int).T[::-1])].all()
    assert all(np.array_equal(getattr(turned, name), picture) for name in maps)


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_turning_everything_moves_no_point_on_the_water(lens, turns):
    camera = Camera.from_info(info(lens, LENSES[lens]))
    pose = Pose.from_settings(Settings(camera_height=1, camera_pitch=10))
    (line,) = turned_waterline(waterline_of(PIXELS), turns).polylines
    np.testing.assert_allclose(
        turned_pose(pose, turns).on_water(turned_camera(camera, turns).rays(line.points)),
        pose.on_water(camera.rays(PIXELS)),
        atol=1e-6,
    )
