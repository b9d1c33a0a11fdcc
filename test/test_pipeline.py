"""`Pipeline`, as a program with no ROS uses it."""

from dataclasses import replace

import numpy as np
import pytest
from faults import FOCAL, MOUNTING, PITCH, RIVER, SIZE
from scenes import imu, info, project, waterline_of
from support import noisy, points_of

from deepwl_ros import Camera, Pipeline, Status, Waterline
from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.pipeline import Detection

AHEAD = 180  # the bin of bearing 0
CAMERA = Camera(SIZE, (FOCAL, FOCAL), ((SIZE[0] - 1) / 2, (SIZE[1] - 1) / 2))


def mounted(camera=CAMERA, **changes):
    pipeline = Pipeline(**{**MOUNTING, "attitude": "level", **changes})
    pipeline.set_camera(camera)
    return pipeline


def play(pipeline, images, start=0):
    return [pipeline.process(image, index / 10) for index, image in enumerate(images, start)]


def live(count):
    return [noisy(RIVER, seed) for seed in range(count)]


def test_with_no_mounting_it_gives_the_detectors_line_and_no_fault(detector):
    pipeline = Pipeline()
    for image in live(2):
        result = pipeline.process(image)
        np.testing.assert_array_equal(*map(points_of, (result.waterline, detector.detect(image))))
        assert (result.ranges, result.clearance, result.blind, result.fault) == (
            None,
            None,
            False,
            "",
        )


def test_it_uses_every_fth_frame():
    results = play(Pipeline(sample_interval=3), live(5))
    assert [each is not None for each in results] == [True, False, False, True, False]


def test_one_bad_frame_changes_nothing_and_three_make_the_boat_blind():
    good = live(15)
    results = play(mounted(), [*good[:2], None, good[2], None, None, None, *good[3:]])
    assert [index for index, each in enumerate(results) if each.blind] == [6]
    assert results[2].waterline is None and results[2].clearance == results[1].clearance
    assert results[2].clearance.ahead > 10 < results[-1].clearance.ahead
    assert {each.clearance for each in results[6:15]} == {(0, 0, 0)}


@pytest.mark.parametrize("error", [-20, -8, 8, 20])
def test_nothing_is_clear_when_the_pitch_is_wrong(error):
    assert np.isinf(mounted().process(RIVER).ranges.scan[AHEAD])
    for result in play(mounted(camera_pitch=PITCH + error), live(4)):
        assert not np.isinf(result.ranges.scan).any()
        assert ("above the horizon" in result.fault) == result.blind == (error < 0)


def test_a_wrong_roll_leaves_nothing_clear_once_it_has_lasted_or_in_a_single_picture():
    lasted = play(mounted(camera_roll=-15), live(5))[-1]
    for result in (lasted, mounted(camera_roll=-15).process(RIVER)):
        assert "above the horizon" in result.fault and not np.isinf(result.ranges.scan).any()


@pytest.mark.parametrize(("height", "pitch"), [(30, PITCH), (80, PITCH), (15, 12), (30, 30)])
def test_a_height_in_centimetres_is_named(height, pitch):
    result = mounted(camera_height=height, camera_pitch=pitch).process(RIVER)
    assert result.blind and "centimetres" in result.fault


def test_a_ship_may_have_a_high_camera():
    result = mounted(camera_height=30, max_range=300).process(RIVER)
    assert not result.fault and result.clearance.ahead > 100


def test_stamps_that_stand_still_are_noticed_with_no_other_clock():
    pipeline = mounted(attitude="imu")
    pipeline.add_imu(imu(7))
    results = [pipeline.process(image, 7) for image in live(15)]
    assert not results[0].blind and results[-1].blind and "stand still" in results[-1].fault


def test_the_attitude_is_that_of_the_exposure_and_not_of_the_stamp():
    def scan(**changes):
        pipeline = mounted(attitude="imu", **changes)
        for time, pitch in ((0.9, 5), (1.0, 0)):
            pipeline.add_imu(imu(time, 0, pitch, acceleration=None))
        return pipeline.process(RIVER, 1.0).ranges.scan[AHEAD]

    assert scan(camera_delay=0.1) == pytest.approx(scan(camera_pitch=PITCH + 5), rel=0.01)
    assert scan(camera_delay=0.1) < 15 < scan()


def test_two_imus_or_two_calibrations_on_one_topic_are_named():
    imus, calibrations = mounted(attitude="imu"), mounted()
    for index in range(6):
        imus.add_imu(imu(index / 100, frame_id="ab"[index % 2]))
        calibrations.set_camera(replace(CAMERA, focal=[FOCAL + index % 2 * 50] * 2))
    assert "2 IMUs share one topic: a and b" in imus.process(RIVER, 0.05).fault
    assert "two different CameraInfo" in calibrations.process(RIVER).fault


@pytest.mark.parametrize("interval", [1, 2])
def test_two_cameras_are_both_named_even_if_only_one_is_sampled(interval):
    pipeline = mounted(sample_interval=interval)
    for index, image in enumerate(live(7)):
        result = pipeline.process(image, index / 10, frame_id=["aft", "bow"][index % 2])
    assert result.blind and "'aft'" in result.fault and "'bow'" in result.fault


def test_a_camera_under_two_hertz_gets_a_warning():
    pipeline = mounted()
    result = [pipeline.process(image, index) for index, image in enumerate(live(4))][-1]
    assert "1.0 Hz" in result.warning and not result.blind


def test_new_settings_do_not_make_a_frozen_camera_look_live():
    pipeline = mounted()
    assert "frozen" in play(pipeline, [RIVER] * 7)[-1].fault
    pipeline.configure(replace(pipeline.settings, stride=32))
    assert "frozen" in pipeline.process(RIVER, 0.7).fault


@pytest.mark.parametrize(("roll", "turns"), [(180, 2), (90, 1), (-90, 3)])
def test_a_camera_upside_down_or_on_its_side_gives_what_an_upright_one_does(roll, turns):
    corner = np.array([(0, 0), (0.3, 0), (0.3, 1), (0, 1)])

    def result(turns, **changes):
        polygon = corner
        for _ in range(turns):
            polygon = np.column_stack([polygon[:, 1], 1 - polygon[:, 0]])
        image = np.ascontiguousarray(np.rot90(RIVER, turns))
        size = np.array(image.shape[1::-1])
        mask = " ".join(f"{x:.2f},{y:.2f}" for x, y in polygon)
        camera = Camera(size, CAMERA.focal, (size - 1) / 2)
        return mounted(camera, ignore_polygons=mask, **changes).process(image)

    upright, turned = result(0), result(turns, camera_roll=roll)
    known = ~np.isnan(upright.ranges.scan + turned.ranges.scan)
    assert known.sum() > 40 and np.isnan(turned.ranges.scan[AHEAD + 20 :]).all()
    np.testing.assert_allclose(turned.ranges.scan[known], upright.ranges.scan[known], rtol=0.03)
    # The line is in the pixels of the frame as it was sent.
    marks = np.zeros(np.rot90(RIVER, turns).shape[:2], bool)
    marks[tuple(np.rint(np.vstack(points_of(turned.waterline))).astype(int).T[::-1])] = True
    rows = np.nonzero(np.rot90(marks, -turns))[0]
    assert rows.mean() == pytest.approx(np.vstack(points_of(upright.waterline))[:, 1].mean(), abs=1)


FAR_BANK = project(np.linspace((200, 150), (200, -150), 200), info())[0]
NOTHING = Waterline(Status.UNUSABLE, 1440, 1080)


def with_land_at_foot(left, right):
    water = waterline_of(FAR_BANK).water
    water[:, left:right] = -1
    return waterline_of(FAR_BANK, water=water)


def measured(waterlines):
    pipeline = mounted(Camera.from_info(info()), camera_pitch=0)
    return [
        pipeline.measure(Detection(FrameInfo(index / 10, index / 10), each, "" if each else "bad"))
        for index, each in enumerate(waterlines)
    ]


def test_a_wall_that_fills_the_view_stays_an_obstacle_until_water_is_seen():
    first, *inside, after = measured(
        [with_land_at_foot(0, 1440), *[NOTHING] * 30, waterline_of(FAR_BANK)]
    )
    for result in inside:
        np.testing.assert_array_equal(result.ranges.scan, first.ranges.scan)
        assert not result.blind and result.clearance.ahead == 0 and "very near" in result.fault
    assert first.ranges.scan[AHEAD] < 2 and inside[-1].blocked
    assert np.isinf(after.ranges.scan[AHEAD]) and not after.blocked and not after.fault


@pytest.mark.parametrize(
    ("rows", "has_lasted", "stops"), [(20, False, False), (20, True, True), (200, False, True)]
)
def test_a_speck_at_the_foot_stops_the_boat_once_it_has_lasted(rows, has_lasted, stops):
    clear = waterline_of(FAR_BANK)
    water = clear.water.copy()
    water[-rows:, 700:740] = -1
    speck = replace(clear, water=water, lasting=np.full(water.shape, has_lasted))
    _, result = measured([clear, speck])
    assert (result.clearance.ahead == 0) == stops
    assert np.isfinite(result.ranges.scan[AHEAD]) == stops
    assert not np.isinf(result.ranges.scan[AHEAD])


@pytest.mark.parametrize(("land", "then"), [((700, 740), NOTHING), ((0, 1440), None)])
def test_a_small_thing_or_a_dead_camera_keeps_no_scans_going(land, then):
    results = measured([with_land_at_foot(*land), *[then] * 12])
    assert all(each.blind for each in results[3:]) and np.isnan(results[-1].ranges.scan).all()
