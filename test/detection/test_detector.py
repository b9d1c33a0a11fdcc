import cv2
import numpy as np
import pytest
from support import DATA, points_of, river

from deepwl_ros import Detector, InputError, Settings, Status
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.evaluation.predictions import detecting
from deepwl_ros.tools.evaluation.runner import run_evaluation, site_recording


@pytest.mark.parametrize("size", [(160, 120), (641, 363), (480, 640), (1440, 1080), (1920, 600)])
def test_the_bank_is_found_in_the_pixels_of_any_frame(detector, size):
    image, water = river(size)
    waterline = detector.detect(image)
    assert (waterline.status, waterline.width, waterline.height) == (Status.LINE_FOUND, *size)
    assert Truth(water).score(points_of(waterline), tolerance=20).f1 > 0.85
    for line in waterline.polylines:
        assert line.confidences.shape == (len(line.points),)
        assert ((line.confidences > 0) & (line.confidences <= 1)).all()
        assert ((line.points >= 0) & (line.points < size)).all()


def test_an_8k_frame_gives_the_same_line_and_scaled_peepholes(detector):
    image, water = river((960, 540))
    small, large = detector.detect(image), detector.detect(cv2.resize(image, (7680, 4320)))
    assert Truth(water).score([(points + 0.5) / 8 - 0.5 for points in points_of(large)]).f1 > 0.9
    heights = [np.median(each.peepholes[:, 3] - each.peepholes[:, 1]) for each in (small, large)]
    assert heights[1] == pytest.approx(8 * heights[0], rel=0.01)


def test_grey_bgra_and_strided_frames_equal_their_bgr_form(detector):
    image = river()[0]
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    for given, plain in [
        (grey, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)),
        (cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), image),
        (image[:, ::-1], image[:, ::-1].copy()),
    ]:
        found, expected = (np.vstack(points_of(detector.detect(each))) for each in (given, plain))
        # On ARM, OpenCV rounds differently as it resizes one, three or four channels.
        np.testing.assert_allclose(found, expected, atol=0.5)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "NoneType"),
        (np.zeros((240, 320, 3), np.float32), "float32"),
        (np.zeros((240, 320, 2), np.uint8), "shape"),
        (np.zeros((0, 0, 3), np.uint8), "0x0"),
        (np.zeros((119, 160, 3), np.uint8), "160x119"),
        (np.zeros((200, 8193), np.uint8), "8193x200"),
    ],
)
def test_what_is_not_a_frame_is_refused(detector, frame, cause):
    with pytest.raises(InputError, match=cause):
        detector.detect(frame)


@pytest.mark.parametrize("name", ["camera_height", "sample_interval", "freeze_timeout"])
def test_a_setting_that_it_would_ignore_is_refused(name):
    with pytest.raises(InputError, match="Pipeline"):
        Detector(**{name: 2})


@pytest.mark.parametrize("search", ["guided", "exhaustive"])
def test_a_frame_thinner_than_a_peephole_is_answered(search):
    strip = cv2.resize(river()[0], (8000, 120))
    assert Detector(search=search).detect(strip).status is not Status.OPEN_WATER


def test_an_ignore_mask_removes_the_line_inside_it_and_no_other(tmp_path):
    mask = np.zeros((240, 320), np.uint8)
    mask[:, 120:200] = 255
    cv2.imwrite(str(tmp_path / "bow.png"), mask)
    x = np.vstack(points_of(Detector(ignore_mask=tmp_path / "bow.png").detect(river()[0])))[:, 0]
    assert not ((x > 240) & (x < 400)).any()
    assert ((x > 215) & (x < 240)).any() and ((x > 400) & (x < 425)).any()


def test_an_ignore_mask_of_another_shape_is_refused_rather_than_stretched(tmp_path):
    cv2.imwrite(str(tmp_path / "bow.png"), np.zeros((180, 320), np.uint8))
    with pytest.raises(InputError, match="another shape"):
        Detector(ignore_mask=tmp_path / "bow.png").detect(river()[0])


@pytest.mark.skipif(not DATA.is_dir(), reason="set DEEPWL_DATA to labelled frames")
def test_the_shipped_models_keep_their_figures_on_val_and_wldetectnet_adds_to_them():
    def figures(tolerance, **settings):
        recordings = [site_recording(site) for site in find_sites(DATA / "val")]
        return run_evaluation(recordings, [detecting("", Settings(**settings))], tolerance).overall(
            0
        )

    shipped = figures(10)
    assert shipped["f1"] >= 0.855 and shipped["sure_right"] >= 0.88 and shipped["unusable"] < 0.02
    assert figures(4)["f1"] >= figures(4, refine=False)["f1"] + 0.01
