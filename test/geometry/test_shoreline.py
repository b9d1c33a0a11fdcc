"""Track, heading and shoreline from exact lines, with each sensor as wrong as it says it may be."""

import numpy as np
import pytest
from course import DEGREE, LAP, ORIGIN, boat_at, off_shore, shore_from_boat
from scenes import info, project, waterline_of

from deepwl_ros import InputError, Settings
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.heading import find_heading
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.ranges import Ranges, measure
from deepwl_ros.geometry.shoreline import Shoreline
from deepwl_ros.geometry.track import Track

TIMES = np.arange(0, 60, 0.2)


def track_of(places, times=TIMES, variance=0.01, origin=ORIGIN):
    degrees = origin + places / DEGREE
    degrees[:, 0] = (degrees[:, 0] + 180) % 360 - 180
    return Track(np.column_stack([times, degrees, np.full(len(times), variance)]))


def sailing(bows, speed=1.5, current=(0, 0)):
    """The track of a boat with these degrees of heading."""
    ahead = np.column_stack([np.cos(np.radians(bows)), np.sin(np.radians(bows))])
    return track_of(0.2 * np.cumsum(np.reshape(speed, (-1, 1)) * ahead + current, axis=0))


@pytest.mark.parametrize("longitude", [10, 179.9999])
def test_a_track_is_in_metres_and_has_no_place_in_a_gap_or_for_a_wild_fix(longitude):
    times = np.array([0, 1, 2, 3, 4, 5, 20, 21, 22.0])
    places = np.outer(times, (2, -1))
    places[[0, 3]] += 4000
    track = track_of(places[::-1], times[::-1], 0.25, (longitude, ORIGIN[1]))
    found = track.at(np.array([1.5, 3, 10, 20, 23]))
    np.testing.assert_allclose(found[[0, 1, 3], :2], [(1, -0.5), (4, -2), (38, -19)], atol=0.01)
    assert np.isnan(found[[2, 4]]).all() and found[0, 2] == pytest.approx(1.07, abs=0.01)
    assert [len(each) for each in track.stretches()] == [4, 3]
    assert track.degrees(track.places)[-1, 1] == pytest.approx(ORIGIN[1] - 22 / DEGREE[1], abs=1e-7)


@pytest.mark.parametrize("offset", [0, -90, 179])
@pytest.mark.parametrize(
    ("bows", "speed", "largest_error"),
    [
        (0 * TIMES + 175, 1.5, 11),
        (np.interp(TIMES, [28, 32], [0, 180]), 1.5, 9),
        (0 * TIMES, np.where(TIMES < 48, 1.5, -1.5), 11),
    ],
    ids=["one way", "out and back", "partly astern"],
)
def test_the_heading_is_within_its_error_in_a_cross_current(offset, bows, speed, largest_error):
    yaws = np.angle(np.exp(1j * np.radians(bows - offset)))
    heading = find_heading(sailing(bows, speed, (0, 0.2)), TIMES, yaws)
    errors = np.abs(np.angle(np.exp(1j * (heading.at(TIMES) - np.radians(bows)))))
    assert errors.max() <= heading.error < np.radians(largest_error)


def test_no_heading_is_guessed_for_a_moored_boat_or_an_imu_that_turns_the_wrong_way():
    moored, bows = sailing(0 * TIMES, 0.1), 6 * TIMES
    with pytest.raises(InputError, match="did not go far enough"):
        find_heading(moored, TIMES, 0 * TIMES)
    assert find_heading(moored, TIMES, 0 * TIMES, offset=1.0).at(TIMES[:1]) == 1
    for yaws, offset in [(-bows, None), (0 * bows, None), (bows, np.pi / 2)]:
        with pytest.raises(InputError, match="does not follow"):
            find_heading(sailing(bows), TIMES, np.radians(yaws), offset)


def lap(seed, variance):
    """The error of each point over its uncertainty. Errors that last do not average out."""
    rng, times = np.random.default_rng(seed), np.arange(0, LAP, 0.4)
    places, angles = map(np.array, zip(*map(boat_at, times), strict=True))
    places += rng.normal(0, variance**0.5, 2)
    track, tilt = track_of(places, times, variance), rng.normal(0, 0.5 / 1.645, 2)
    shore = Shoreline(track, find_heading(track, times, np.radians(angles[:, 2])), (0, 0))
    settings = Settings(camera_height=1)
    for time in times:
        pixels, shown = project(shore_from_boat(time)[::8], info(), tilt)
        line = pixels[shown][np.argsort(pixels[shown][:, 0])]
        view = Camera.from_info(info()), Pose.from_settings(settings)
        shore.add(time, measure(waterline_of(line), *view, 20, settings))
    return np.concatenate(
        [off_shore(piece.places + places[0]) / piece.uncertainty for piece in shore.pieces()]
    )


@pytest.mark.parametrize("variance", [0.0004, 9])
def test_nine_points_in_ten_are_within_their_uncertainty_and_it_is_not_idly_large(variance):
    ratios = np.concatenate([lap(seed, variance) for seed in range(8)])
    assert len(ratios) > 8 * 50 and 0.2 < np.quantile(ratios, 0.9) <= 1


def test_a_buoy_is_one_point_and_neither_its_top_nor_a_splash_is_mapped():
    track = sailing(0 * TIMES, 0.0)
    shore = Shoreline(track, find_heading(track, TIMES, 0 * TIMES, np.pi / 2), (-1, 0))
    for time in TIMES:
        points = [(4, 0, 0, 1, 0.3), (9, 0, 0, 1, 1), *[(3, 2, 0, 1, 0.2)] * int(time == 1)]
        shore.add(time, Ranges(20, np.full(360, 4.0), np.array(points, np.float32)))
    ((places, uncertainty, _),) = shore.pieces()
    np.testing.assert_allclose(places, [(0, 5)], atol=0.01)
    assert 0.3 < uncertainty < 0.7
