import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from deepwl_ros.detection.tracing import spread_along, trace

Y, X = np.indices((60, 80), np.float32)


@given(level=st.floats(20, 40), slope=st.floats(-0.3, 0.3))
def test_a_straight_line_is_traced_exactly_from_left_to_right(level, slope):
    (line,) = trace((Y - level - slope * (X - 40)).astype(np.float32), shortest=3)
    np.testing.assert_allclose(line[:, 1], level + slope * (line[:, 0] - 40), atol=0.1)
    assert line[0, 0] < 1 and line[-1, 0] > 78
    assert (np.diff(line[:, 0]) > 0).all()


def test_two_banks_are_two_lines_and_the_frames_edge_is_none():
    lines = trace(15.25 - np.abs(X - 40), shortest=3)
    assert sorted(np.unique(line[:, 0]).item() for line in lines) == [24.75, 55.25]


def test_a_boat_is_a_loop_and_a_speck_is_nothing():
    (loop,) = trace(
        np.minimum(np.hypot(X - 30, Y - 30) - 12, np.hypot(X - 70, Y - 10) - 0.5), shortest=8
    )
    np.testing.assert_allclose(np.hypot(*(loop - 30).T), 12, atol=0.05)
    np.testing.assert_array_equal(loop[0], loop[-1])


def test_all_water_has_no_line():
    assert trace(np.ones((60, 80), np.float32), shortest=3) == []


def test_stations_are_even_and_no_further_apart_than_the_stride():
    stations = spread_along(np.array([[0, 0], [6, 0], [6, 6]]), spacing=5)
    np.testing.assert_allclose(stations[:, 1], [[2, 0], [6, 0], [6, 4]])
