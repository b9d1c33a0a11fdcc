import numpy as np
import pytest

from deepwl_ros import InputError, Polyline, Status, Waterline
from deepwl_ros.detection.model import Calibration
from deepwl_ros.tools.evaluation.calibration import fit_platt
from deepwl_ros.tools.evaluation.safety import judge_safety

COLUMNS = 1440 - 2 * 18


def harbour():
    """A bank at row 400, a buoy, a boat, a speck of noise and the boat's own bow."""
    water = np.zeros((1080, 1440), bool)
    water[400:] = True
    water[600:620, 100:120] = water[500:570, 800:900] = water[700:702, 50:52] = False
    water[1000:, 500:700] = False
    return water


def judged(*lines, status=Status.LINE_FOUND):
    polylines = tuple(Polyline(np.array(line, float), np.ones(2)) for line in lines)
    return judge_safety(harbour(), Waterline(status, 1440, 1080, polylines), 10)


BANK, BOAT, BOW = [(0, 400), (1439, 400)], [(800, 570), (899, 570)], [(699, 1000), (500, 1000)]


def test_a_missed_buoy_is_counted_and_its_columns_are_overclaimed():
    safety = judged(BANK, BOAT, BOW)
    assert sorted((round(size), found) for size, found in safety.objects) == [
        (20, False),
        (84, True),
    ]
    assert (safety.overclaim, safety.unknown, safety.false_alarm) == (20 / COLUMNS, 0, 0)


def test_a_gap_claims_nothing_and_open_water_claims_everything():
    assert judged(BOAT).unknown == 1 - 100 / COLUMNS and judged(BOAT).overclaim == 0
    assert judged(status=Status.OPEN_WATER).overclaim == 1


def test_a_line_on_a_reflection_is_a_false_alarm():
    assert judged(BANK, [(1000, 800), (1199, 800)]).false_alarm == 200 / COLUMNS


def test_platt_scaling_finds_the_map_that_made_the_data():
    rng = np.random.default_rng(0)
    logits = rng.normal(1, 2, 50_000)
    right = rng.random(50_000) < 1 / (1 + np.exp(-(0.6 * logits - 0.4)))
    assert fit_platt(1 / (1 + np.exp(-logits)), right) == pytest.approx((0.6, -0.4), abs=0.03)
    with pytest.raises(InputError, match="0 wrong points"):
        fit_platt(np.full(500, 0.9), np.ones(500, bool))


def test_points_that_one_confidence_divides_give_a_finite_calibration():
    confidences = np.linspace(0.9, 0.99, 400)
    fitted = Calibration(*fit_platt(confidences, confidences > 0.95))
    low, high = fitted.apply(np.array([0.0, 1.0], np.float32))
    assert low < 0.01 and high > 0.99 and fitted.slope < 100
