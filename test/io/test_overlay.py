"""What the debug image and `--overlay` draw, against OpenCV's own projection."""

import cv2
import numpy as np
import pytest
from faults import FOCAL, MOUNTING, PITCH, RIVER, SIZE
from scenes import imu, info, project
from support import deepwl

from deepwl_ros import Camera, Pipeline
from deepwl_ros.io.writers.overlay import RED, YELLOW, draw_result

INFO = info("plumb_bob", (), SIZE, k=np.array([FOCAL, 0, 240, 0, FOCAL, 180, 0, 0, 1]))
GROUND = np.zeros_like(RIVER)  # drawn on in place of the frame, so that each colour is ours


def drawn(image=RIVER, tilt=(0, 0), **changes):
    pipeline = Pipeline(**MOUNTING | changes)
    pipeline.set_camera(Camera.from_info(INFO))
    pipeline.add_imu(imu(0, *tilt))
    result = pipeline.process(image, 0)
    return draw_result(GROUND, result, pipeline), result


def colours_at(picture, places, **camera):
    """The brightest of each channel, within a pixel of each x, y on the water."""
    pixels = project(np.array(places, float), INFO, **{"mounted": (0, PITCH, 0), **camera})[0]
    x, y = np.rint(pixels).astype(int).T
    return cv2.dilate(picture, np.ones((3, 3), np.uint8))[y, x]


def has(picture, colour):
    return (picture == colour).all(axis=2).any()


@pytest.mark.parametrize(("tilt", "roll"), [((0, 0), 0), ((4, 3), 0), ((0, 0), 180)])
def test_the_horizon_and_the_rings_follow_the_mounting_and_the_imu(tilt, roll):
    picture, _ = drawn(np.rot90(RIVER, roll // 90).copy(), tilt, camera_roll=roll)
    bearing = np.array([np.cos(0.55), np.sin(0.55)])
    horizon, ring, between = colours_at(
        picture, np.outer([1e5, 3, 4], bearing), tilt=tilt, mounted=(roll, PITCH, 0)
    )
    assert horizon[1] > 150 and not horizon[[0, 2]].any()
    assert ring.min() > 150 and not between.any()


def test_the_corridor_is_as_wide_as_the_boat_and_ends_where_the_clearance_does():
    picture, result = drawn(boat_width=2, max_range=7)
    assert result.clearance.ahead == 7
    inside = colours_at(picture, [(2.4, 0), (6.5, 0.9), (3.8, -0.9)])
    assert (inside[:, 1] > 50).all() and not inside[:, [0, 2]].any()
    assert not colours_at(picture, [(3.8, 1.1), (6.5, -1.15), (7.6, 0)]).any()


def test_a_blind_frame_has_its_fault_on_red_and_its_horizon_but_no_corridor():
    picture, result = drawn(camera_pitch=PITCH - 15)
    assert result.blind and has(picture[20:40], RED) and not has(drawn()[0], RED)
    horizon, ahead = colours_at(picture, [(1e5, 0), (8, 0)], mounted=(0, PITCH - 15, 0))
    assert horizon[1] > 150 and not ahead.any()


def test_the_hull_mask_is_shaded_even_with_no_mounting():
    picture, _ = drawn(camera_height=0, ignore_polygons="0,1 0,0.8 0.3,0.8 0.3,1")
    assert tuple(picture[-20, 20]) == (127, 0, 127) and not picture[-20, -20].any()


def test_peepholes_are_drawn_only_when_asked_for(tmp_path):
    assert not has(drawn()[0], YELLOW)
    cv2.imwrite(str(tmp_path / "in.png"), RIVER)
    deepwl("detect", tmp_path / "in.png", "--show-peepholes", "--overlay", tmp_path / "out.png")
    assert has(cv2.imread(str(tmp_path / "out.png")), YELLOW)
