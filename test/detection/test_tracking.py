import cv2
import numpy as np
import pytest
from support import DATA, points_of, river

from deepwl_ros import Detector
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.evaluation.steadiness import SteadinessMeter

CLIP = DATA.parent / "clips" / "wasr_t_sequence"
IMAGE = river((960, 720))[0]


def noisy(image, seed):
    noise = np.random.default_rng(seed).normal(0, 5, image.shape[:2])[..., None]
    return np.clip(image + noise, 0, 255).astype(np.uint8)


def rocked(image, water, count=20):
    """Up to 6 degrees of roll and 4% of the height of pitch, with a period of 16 frames."""
    height, width = water.shape
    for index in range(count):
        phase = 2 * np.pi * index / 16
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 6 * np.sin(phase), 1.25)
        matrix[1, 2] += 0.04 * height * np.cos(phase)
        moved, mask = (
            cv2.warpAffine(each, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
            for each in (image, water * np.uint8(255))
        )
        yield moved, mask > 127


def rocking_f1(image, water):
    """At 10 and 4 px, untracked and tracked."""
    detector, scores = Detector(), []
    for index, (moved, mask) in enumerate(rocked(image, water)):
        truth, found = Truth(mask), (detector.detect(moved), detector.detect(moved, index / 10))
        scores.append([[truth.score(points_of(each), at).f1 for at in (10, 4)] for each in found])
    return np.mean(scores, axis=0)


def jitter(images, **settings):
    detector, meter = Detector(**settings), SteadinessMeter()
    return np.nanmean(
        [
            meter.measure(each, detector.detect(each, index / 10)).jitter
            for index, each in enumerate(images)
        ]
    )


def same(first, second):
    return np.array_equal(np.vstack(points_of(first)), np.vstack(points_of(second)))


def with_boat(image, x):
    picture = image.copy()
    picture[520:600, x : x + 130] = (30, 40, 220)
    picture[490:520, x + 30 : x + 90] = 245
    return picture


def near_boat(points, x):
    return ((np.abs(points - (x + 65, 560)) < (90, 80)).all(axis=1)).sum()


def test_tracking_follows_roll_and_pitch_and_steadies_the_line():
    frames = [noisy(image, seed) for seed, (image, _) in enumerate(rocked(*river((960, 720))))]
    assert jitter(frames) < 0.7 * jitter(frames, track=False)


@pytest.mark.skipif(not CLIP.is_dir(), reason="the clip is not beside DEEPWL_DATA")
def test_tracking_halves_the_jitter_on_a_real_clip():
    images = [frame.image for frame in read_frames(CLIP)]
    assert jitter(images) <= 0.5 * jitter(images, track=False)


@pytest.mark.skipif(not DATA.is_dir(), reason="set DEEPWL_DATA to labelled frames")
def test_tracking_loses_no_f1_on_real_frames_that_are_rolled_and_pitched():
    frames = [frame for site in find_sites(DATA / "val") for frame in list(site)[2::12]]
    alone, tracked = np.mean([rocking_f1(each.image, each.water) for each in frames], axis=0)
    assert (tracked >= alone - 0.005).all()


@pytest.mark.parametrize("speed", [0, 50])
def test_a_new_obstacle_is_in_doubt_at_once_and_on_the_line_by_its_second_frame(speed):
    detector = Detector()
    for index in range(3):
        assert not near_boat(np.vstack(points_of(detector.detect(IMAGE, index / 10))), 300)
    first = detector.detect(with_boat(IMAGE, 300), 0.3)
    second = detector.detect(with_boat(IMAGE, 300 + speed), 0.4)
    assert near_boat(first.new_land, 300) > 10
    assert near_boat(np.vstack(points_of(second)), 300 + speed) > 20


def test_a_line_that_stays_is_looked_at_in_turns_and_a_new_thing_at_once():
    detector = Detector()
    looked = [detector.detect(noisy(IMAGE, seed), seed / 10).peepholes for seed in range(4)]
    assert sum(map(len, looked[1:])) < 2 * len(looked[0])
    for left, _, right, _ in looked[0]:
        assert any(left <= (each[0] + each[2]) / 2 <= right for each in np.vstack(looked[1:]))
    on_boat = [
        near_boat(each.peepholes[:, :2], 300)
        for each in (detector.detect(with_boat(IMAGE, 300), time) for time in (0.4, None))
    ]
    assert on_boat[0] == on_boat[1] > 0


def test_what_shows_in_one_frame_only_raises_no_alarm():
    detector = Detector()
    for index, image in enumerate([IMAGE, IMAGE, with_boat(IMAGE, 300), IMAGE, IMAGE]):
        assert not near_boat(np.vstack(points_of(detector.detect(image, index / 10))), 300)


@pytest.mark.parametrize(
    ("image", "time", "resets"),
    [
        (noisy(IMAGE, 1), 10.1, False),
        (noisy(IMAGE, 1), 3.0, True),
        (noisy(IMAGE, 1), 12.0, True),
        (noisy(IMAGE, 1), None, True),
        (cv2.resize(noisy(IMAGE, 1), (640, 480)), 10.1, True),
        (river((960, 720), 5)[0], 10.1, True),
    ],
    ids=["next frame", "back in time", "a gap", "no time", "another size", "a cut"],
)
def test_tracking_starts_afresh(detector, image, time, resets):
    tracking = Detector()
    tracking.detect(IMAGE, 10.0)
    assert same(tracking.detect(image, time), detector.detect(image)) == resets
