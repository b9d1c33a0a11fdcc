"""Each equation on a case worked out by hand.

The frame is 1440x1080, so its pixels are reference pixels. Water starts at row 500, and 18 pixels
at each side are not judged, which leaves 1404 true pixels.
"""

import math

import numpy as np
import pytest

from deepwl_ros.tools.evaluation.metrics import Truth, f1, stability

WATER = np.indices((1080, 1440))[0] >= 500
TRUTH = Truth(WATER)


def level(y, start=0, count=1440):
    return np.array([[start, y], [start + count - 1, y]])


def test_equations_3_to_5_count_near_and_stray_pixels():
    # 300 pixels lie 6 off the line. They reach 8 further each way: 6, 8, 10.
    scores = TRUTH.score([level(506, 100, 300), level(511, 800, 100)])
    assert scores.precision == 300 / 400
    assert scores.printed_recall == 300 / 1404
    assert scores.recall == 316 / 1404
    assert scores.false_positives == 100


def test_equation_4_as_printed_exceeds_one_for_a_doubled_line():
    scores = TRUTH.score([level(497), level(503)])
    assert (scores.printed_recall, scores.recall) == (2.0, 1.0)


def test_equation_6_is_the_skewness_of_the_stray_distances():
    # Distances 20, 20, 20 and 60: mean 30, second moment 300, third moment 6000.
    scores = TRUTH.score([level(500), level(520, 100, 3), level(560, 100, 1)])
    assert scores.irrelevance == pytest.approx(6000 / 300**1.5)
    assert math.isnan(TRUTH.score([level(500)]).irrelevance)


def test_equation_7_comes_with_its_standard_deviation():
    # Mean 2, median 1, variance (1 + 1 + 1 + 9) / 4.
    assert stability([1, 1, 1, 5]) == pytest.approx((1 / math.sqrt(3), math.sqrt(3)))
    assert stability([0.1, 0.1, math.nan, 0.1]) == (0, 0)


def test_equation_8_is_the_harmonic_mean():
    assert f1(0.75, 0.5) == pytest.approx(0.6)
    assert TRUTH.score([level(500), level(600)]).f1 == pytest.approx(2 / 3)


def test_the_tolerance_is_inclusive_and_scales_with_the_frame():
    assert [TRUTH.score([level(510)], tolerance).f1 for tolerance in (10, 9)] == [1, 0]
    half = Truth(WATER[::2, ::2])
    assert [half.score([level(y)]).f1 for y in (255, 256)] == [1, 0]


def test_silence_is_right_only_where_there_is_no_line():
    open_water = Truth(np.ones_like(WATER))
    assert (
        TRUTH.score([]).f1,
        open_water.score([]).f1,
        open_water.score([level(9)[:1] + 50]).f1,
    ) == (0, 1, 0)


def test_a_speck_counts_neither_way():
    water = WATER.copy()
    water[700:710, 700:710] = False
    assert [Truth(water).score([level(500), *more]).f1 for more in ([], [level(700, 700, 10)])] == [
        1,
        1,
    ]
