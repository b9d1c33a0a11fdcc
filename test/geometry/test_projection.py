import numpy as np
import pytest
from scenes import LENSES, imu, info, project, rotation, waterline_of
from support import DATA

from deepwl_ros import Camera, Pipeline, Settings
from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.geometry.attitude import AttitudeHistory
from deepwl_ros.geometry.pose import OPTICAL_AXES, Pose
from deepwl_ros.geometry.ranges import clockwise_sectors, longest_range, measure
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.io.sensor_feed import SensorFeed
from deepwl_ros.pipeline import Detection

AHEAD = 180  # the bin of bearing 0


def finder(camera_info=None, topic="/camera/image_raw", **settings):
    pipeline = Pipeline(**{"camera_height": 1, "attitude": "level", **settings})
    SensorFeed(pipeline, topic).add_camera_info(camera_info or info())
    return pipeline


def result_of(pipeline, waterline, time=0.0):
    return pipeline.measure(Detection(FrameInfo(time, time, frame_id="camera"), waterline))


def ranges_from(camera, waterline, **changes):
    """With no check of whether the camera can be a real one."""
    settings = Settings(camera_height=1, **changes)
    range_max = longest_range(camera, 1, settings)
    return measure(waterline, camera, Pose.from_settings(settings), range_max, settings)


def bank(start, end, count=200, **view):
    pixels, seen = project(np.linspace(start, end, count), info(), **view)
    return pixels[seen]


def scan_of(waterline, **settings):
    return result_of(finder(**settings), waterline).ranges.scan


FAR_BANK = bank((200, 200), (200, -200))


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("tilt", [(0, 0), (10, 10), (-10, 10), (10, -10), (-10, -10)])
def test_exact_pixels_give_exact_metres_to_20_m_through_each_lens(lens, tilt):
    reach, bearing = np.meshgrid(np.linspace(2, 20, 19), np.radians(np.linspace(-45, 45, 19)))
    places = np.column_stack([(reach * np.cos(bearing)).ravel(), (reach * np.sin(bearing)).ravel()])
    camera_info = info(lens, LENSES[lens])
    pixels, seen = project(places, camera_info, tilt, (0.8, -0.2, 1), (3, 6, -8))
    mounting = {
        "camera_x": 0.8,
        "camera_y": -0.2,
        "camera_roll": 3,
        "camera_pitch": 6,
        "camera_yaw": -8,
    }
    made = finder(camera_info, attitude="imu", attitude_error=0.2, **mounting)
    # The frame falls a quarter of the way between two samples, on a boat that heads south-west.
    made.add_imu(imu(4.975, tilt[0] - 1, tilt[1] - 1, 225))
    made.add_imu(imu(5.075, tilt[0] + 3, tilt[1] + 3, 225))
    points = result_of(made, waterline_of(pixels[seen]), 5).ranges.points
    assert seen.sum() > 200
    errors = np.hypot(*(points[:, :2] - places[seen]).T) / reach.ravel()[seen]
    assert errors.max() < 0.02


def test_binning_and_a_region_of_interest_see_the_same_rays():
    pixels = np.array([[300.0, 400.0], [900.0, 700.0]])
    whole = Camera.from_info(info("plumb_bob", LENSES["plumb_bob"]))
    part = Camera.from_info(
        info("plumb_bob", LENSES["plumb_bob"], roi=(100, 200, 1000, 800), binning_x=2, binning_y=4)
    )
    assert part.size == (500, 200)
    np.testing.assert_allclose(
        part.rays((pixels - (100, 200) + 0.5) / (2, 4) - 0.5), whole.rays(pixels), atol=1e-9
    )


def test_a_rectified_topic_uses_the_projection_matrix_and_no_distortion():
    camera_info = info("plumb_bob", LENSES["plumb_bob"])
    ideal = info(k=camera_info.p.reshape(3, 4)[:, :3].ravel())
    pixels, _ = project(np.array([[8.0, 4.0], [8.0, -3.0]]), ideal)
    made = finder(camera_info, "/cam/image_rect_color/compressed")
    ranges = result_of(made, waterline_of(pixels)).ranges
    np.testing.assert_allclose(ranges.points[:, :2], [[8, 4], [8, -3]], atol=0.01)


def test_a_bank_on_the_left_is_on_the_left_in_both_scans():
    scan = scan_of(waterline_of(bank((4, 3), (18, 3)), FAR_BANK))
    assert scan[AHEAD + 30] == pytest.approx(3 / np.sin(np.radians(30.5)), rel=0.002)
    assert scan[AHEAD - 30] == np.inf and np.isnan(scan[0])
    sectors = clockwise_sectors(scan, 72)
    assert sectors[330 // 5] == pytest.approx(3 / np.sin(np.radians(32.5)), rel=0.002)
    assert sectors[30 // 5] == np.inf


def test_a_sparse_near_line_leaves_no_gap_for_the_far_one_to_show_through():
    scan = scan_of(waterline_of(bank((5, 2), (5, -2), count=2), FAR_BANK))
    bearings = np.arange(-21, 22)
    np.testing.assert_allclose(scan[AHEAD + bearings], 5 / np.cos(np.radians(bearings)), rtol=0.005)


def test_range_stops_where_pitch_error_spoils_it_and_the_sky_has_none():
    sky = np.array([[100.0, 300.0], [1300.0, 300.0]])
    limits = [
        result_of(finder(attitude_error=error), waterline_of(sky)).ranges for error in (0.1, 1, 3)
    ]
    assert [len(each.points) for each in limits] == [0, 0, 0]
    assert 30 > limits[0].range_max > 20 > limits[1].range_max > 10 > limits[2].range_max
    # A degree of pitch at 1 m of height turns 20 m into 31 m, and 10 m into 12.1 m.
    telescope = Camera((1440, 1080), (1e5, 1e5), (720, -9460))
    line = waterline_of(np.array([[720.0, 540.0], [721.0, 540.0]]))
    ranges = ranges_from(telescope, line, attitude_error=1)
    np.testing.assert_allclose(ranges.points[0, [0, 4]], [10, 2.14], atol=0.02)


def test_the_mounting_and_the_imus_own_axes_may_come_from_transforms():
    def transforms(target, source):
        matrix = np.eye(4)
        if source == "imu":
            matrix[:3, :3] = rotation(180, 0)
        else:
            matrix[:3] = np.column_stack([rotation(0, 5) @ OPTICAL_AXES, (1, 0, 0.7)])
        return matrix

    made = finder(transforms=transforms, mounting="tf", base_height=0.3, attitude="imu")
    made.add_imu(imu(0, 184, 0))
    pixels, _ = project(np.array([[9.0, 2.0], [9.0, -2.0]]), info(), (4, 0), (1, 0, 1), (0, 5, 0))
    points = result_of(made, waterline_of(pixels)).ranges.points
    np.testing.assert_allclose(points[:, :3], [[9, 2, -0.3], [9, -2, -0.3]], atol=0.01)


@pytest.mark.parametrize(
    ("camera_info", "settings", "samples", "cause"),
    [
        (info(k=np.zeros(9)), {}, [], "not calibrated"),
        (info("kannala", [0.1]), {}, [], "distortion_model is 'kannala'"),
        (
            info("plumb_bob", (), (720, 540)),
            {},
            [],
            "describes 720x540 frames, but they are 1440x1080",
        ),
        (info(), {"mounting": "tf", "base_height": 1}, [], "optical frame"),
        (info(), {"attitude": "imu"}, [], "no Imu message"),
        (info(), {"attitude": "imu"}, [imu(5, orientation=None)], "no orientation"),
        (info(), {"attitude": "imu"}, [imu(3.9), imu(4)], "1.00 s from the frame"),
        (info(), {"attitude": "imu"}, [imu(4.5), imu(5.5)], "5 Hz or more"),
        (info(), {"attitude": "imu"}, [imu(5, 180)], "leans over"),
    ],
)
def test_what_is_missing_is_named_and_no_metres_are_invented(camera_info, settings, samples, cause):
    made = finder(camera_info, transforms=lambda *_: np.eye(4), **settings)
    for sample in samples:
        made.add_imu(sample)
    result = result_of(made, waterline_of(FAR_BANK), 5)
    assert cause in result.fault and result.blind and np.isnan(result.ranges.scan).all()


def test_attitude_starts_afresh_when_a_bag_loops():
    history = AttitudeHistory()
    for sample in (imu(5, 0, 9), imu(60, 0, 9), imu(5)):
        history.add(sample)
    np.testing.assert_allclose(history.up_at(5), [0, 0, 1], atol=1e-9)


def range_coverage(site, detector, attitude_error):
    """The share of published points whose uncertainty holds the mask's range in their column.

    The camera is taken as 1 m high with a 70 degree view, and its horizon as a little above the
    frame's highest water.
    """
    covered = []
    for frame in site:
        height, width = frame.water.shape
        focal, horizon = 0.714 * width, frame.water.any(axis=1).argmax() - 0.01 * width
        pitch = np.degrees(np.arctan2(height / 2 - horizon, focal))
        camera = Camera((width, height), (focal, focal), (width / 2, height / 2))
        pose = Pose.from_settings(Settings(camera_height=1, camera_pitch=pitch))
        waterline = detector.detect(frame.image)
        points = ranges_from(
            camera, waterline, camera_pitch=pitch, attitude_error=attitude_error
        ).points
        for (x, y), point in zip(camera.pixels(pose.rays_to(points[:, :2])), points, strict=True):
            edges = np.flatnonzero(np.diff(frame.water[:, round(x)])) + 0.5
            true = pose.on_water(
                camera.rays(np.array([[x, min(edges, key=lambda e: abs(e - y), default=0)]]))
            )
            covered.append(abs(np.hypot(*true[0]) - np.hypot(*point[:2])) <= point[4])
    return np.mean(covered)


@pytest.mark.skipif(not DATA.is_dir(), reason="set DEEPWL_DATA to labelled frames")
def test_the_uncertainty_covers_the_range_that_the_mask_gives_nine_times_in_ten(detector):
    sites = find_sites(DATA / "val")
    assert min(range_coverage(site, detector, 0.0) for site in sites) >= 0.9
