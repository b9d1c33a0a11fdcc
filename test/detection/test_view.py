import cv2
import numpy as np
import pytest
from support import river

from deepwl_ros import Detector, Status
from deepwl_ros.detection.view import ImageQuality


def blind_views():
    rng = np.random.default_rng(0)
    shape = (480, 640, 3)
    y, x = np.indices(shape[:2])
    glow = np.exp(-((x - 250) ** 2 + (y - 300) ** 2) / 9e4)[..., None]
    clock = np.zeros(shape, np.uint8)
    cv2.putText(
        clock, "2026-05-01 12:00:00", (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255,) * 3, 2
    )
    views = {
        "black": np.zeros(shape),
        "white": np.full(shape, 255),
        "night": rng.normal(8, 6, shape),
        "static": rng.integers(0, 256, shape),
        "finger": glow * (40, 60, 190) + rng.normal(0, 4, shape),
        "smear": cv2.GaussianBlur(river()[0], (0, 0), 50),
        "black with a clock": clock,
    }
    return {name: view.clip(0, 255).astype(np.uint8) for name, view in views.items()}


@pytest.mark.parametrize("search", ["guided", "exhaustive"])
def test_a_blind_view_is_unusable(search):
    detector = Detector(search=search)
    results = {name: detector.detect(view) for name, view in blind_views().items()}
    assert {name: each.status for name, each in results.items()} == dict.fromkeys(
        results, Status.UNUSABLE
    )
    assert not any(each.polylines for each in results.values())


def test_water_alone_is_open_water_and_land_alone_is_no_water(detector):
    # A dark ripple now and then gets a line, as docs/limits.md says.
    waters = [detector.detect(river(seed=seed)[0][-170:]).status for seed in range(6)]
    assert waters.count(Status.OPEN_WATER) >= 3 and Status.NO_WATER not in waters
    assert detector.detect(river((1440, 1080))[0][:400, 300:900]).status is Status.NO_WATER


@pytest.mark.parametrize("visible", [0.3, 0.1, 0.03, 0.0])
def test_a_bank_lost_in_fog_is_never_open_water(detector, visible):
    image = river()[0]
    clear = np.interp(np.arange(480), [300, 480], [visible, 0.8])[:, None, None]
    foggy = (image * clear + 200 * (1 - clear)).astype(np.uint8)
    assert detector.detect(foggy).status in (Status.LINE_FOUND, Status.UNUSABLE)


def test_a_boundary_that_is_not_confirmed_is_unusable_rather_than_open():
    assert Detector(min_confidence=1.0).detect(river()[0]).status is Status.UNUSABLE


def test_a_blank_corner_denies_open_water_even_to_a_sure_scout():
    image, sure = river((1440, 1080))[0][680:900, 300:900].copy(), np.full((64, 96), 9.0)
    assert ImageQuality(image).status_without_line(sure, None) is Status.OPEN_WATER
    image[:90, :200] = 255
    assert ImageQuality(image).status_without_line(sure, None) is Status.UNUSABLE
