"""The checks that need only times and names."""

import pytest

from deepwl_ros.checks.blindness import Blindness
from deepwl_ros.checks.rate import RateCheck
from deepwl_ros.checks.sources import SourceCheck
from deepwl_ros.checks.stamps import StampCheck
from deepwl_ros.core.sensors import FrameInfo


@pytest.mark.parametrize(
    ("rate", "seen", "blind"),
    [
        (10, "..+.+....+", "BB.....BB."),
        (30, "+.........", "........BB"),
        (2, "+.+..+", "....B."),
        (0.5, "+.", ".B"),
    ],
)
def test_one_bad_frame_is_forgiven_and_a_quarter_second_of_them_is_not(rate, seen, blind):
    rule = Blindness()
    found = [rule.update(each == "+", index / rate) for index, each in enumerate(seen)]
    assert found == [each == "B" for each in blind]


def test_a_fault_that_has_lasted_or_a_clock_that_stands_still_gets_no_time():
    for arguments in ((0.1, True), (0.0, False)):
        rule = Blindness()
        assert not rule.update(True, 0.0) and rule.update(False, *arguments)


@pytest.mark.parametrize(
    ("age", "newest_imu", "cause"),
    [
        (10, None, "10.0 s old"),
        (-5, None, "5.0 s in the future"),
        (1e9, 110, "10.0 s old"),
        (0.3, 100.3, ""),
        (1e9, 100.1, ""),
        (None, None, ""),
    ],
)
def test_a_stamp_must_be_about_when_the_frame_arrives(age, newest_imu, cause):
    fault = StampCheck().fault(FrameInfo(100, 0, age), newest_imu)
    assert cause in fault and bool(cause) == bool(fault)


@pytest.mark.parametrize("gap", [1 / 30, 0])
def test_stamps_may_be_coarse_but_not_stand_still(gap):
    check = StampCheck()
    assert not any(check.fault(FrameInfo(i // 3 / 10, i * gap), None) for i in range(30))
    faults = [check.fault(FrameInfo(1, (30 + i) * gap), None) for i in range(15)]
    assert "stand still at 1.000 s" in faults[-1]


@pytest.mark.parametrize(
    ("names", "mixed"), [("aaabbb", False), ("aabaa", False), ("abab", True), ("aaabaaab", True)]
)
def test_two_sensors_on_a_topic_are_both_named(names, mixed):
    check = SourceCheck("cameras")
    for index, name in enumerate(names):
        check.add(name, index / 10)
    assert ("2 cameras share one topic: a and b" in check.fault(index / 10)) == mixed
    assert not check.fault(9)


@pytest.mark.parametrize(("times", "slow"), [([0, 1, 2, 3], True), ([0, 0.1, 5, 5.1, 5.2], False)])
def test_under_two_hertz_is_said(times, slow):
    check = RateCheck()
    assert ("1.0 Hz" in [check.warning(now) for now in times][-1]) == slow


@pytest.mark.parametrize(("then", "said"), [([4.3], True), ([0.5], False), ([None, 4.3], False)])
def test_a_dropout_is_said_once_unless_it_was_reported_meanwhile(then, said):
    check = RateCheck()
    warnings = [check.warning(now) for now in (0, 0.1, 0.2, 0.3, *then, then[-1] + 0.1)]
    assert [each[:23] for each in warnings if each] == ["no frame came for 4.0 s"] * said
