import numpy as np
import pytest
from scenes import SIZE, waterline_of

from deepwl_ros import Status, Waterline
from deepwl_ros.tools.evaluation.near_banks import count_bearings

FAR_ROW, WALL_ROW = 550, 800  # the wall is about 4 m off


def line(row, left=0, right=SIZE[0] - 1):
    return np.linspace((right, row), (left, row), 100)


def mask(wall):
    water = np.zeros(SIZE[::-1], bool)
    water[FAR_ROW:] = True
    water[:WALL_ROW, : SIZE[0] // 2] &= not wall
    return water


FAR, NEAR = line(FAR_ROW), line(WALL_ROW, right=SIZE[0] // 2)


@pytest.mark.parametrize(
    ("waterline", "outcome", "crashes"),
    [
        (waterline_of(FAR, NEAR), "near_seen", 0),
        (waterline_of(FAR, NEAR - (0, 120)), "near_wrong", 1),
        (waterline_of(FAR), "near_wrong", 1),
        (Waterline(Status.UNUSABLE, *SIZE), "near_unknown", 1),
    ],
)
def test_a_near_wall_is_seen_unknown_or_wrong(waterline, outcome, crashes):
    counts = count_bearings(mask(wall=True), waterline)
    assert counts["near"] == pytest.approx(32, abs=1)
    assert counts[outcome] == counts["near"] and counts["crashes"] == crashes
    assert counts["phantom"] == 0


def test_a_wall_that_is_not_there_is_a_phantom():
    counts = count_bearings(mask(wall=False), waterline_of(FAR, NEAR))
    assert (counts["far"], counts["near"]) == (65, 0)
    assert (counts["phantom"], counts["open"]) == (33, 32)
