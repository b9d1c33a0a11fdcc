"""From each frame's result to the verdict, the colours and the worst frames."""

import math
from dataclasses import replace

import numpy as np
import pytest

from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.result import Polyline, Status, Waterline
from deepwl_ros.geometry.ranges import Ranges
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.pipeline import Result
from deepwl_ros.tools.evaluation.assessment import Assessment, Marks
from deepwl_ros.tools.evaluation.bands import SLOTS, bands_of
from deepwl_ros.tools.evaluation.gallery import Attempt, Gallery
from deepwl_ros.tools.evaluation.predictions import Prediction
from deepwl_ros.tools.evaluation.sight import sight_of
from deepwl_ros.tools.evaluation.trip import TripLog
from deepwl_ros.tools.evaluation.verdict import Clock, percent, verdict_of

SIZE = (200, 150)
IMAGE = np.zeros((150, 200, 3), np.uint8)
DARK, OPEN = (Prediction(Waterline(each, *SIZE)) for each in (Status.UNUSABLE, Status.OPEN_WATER))


def frame_at(time):
    return Frame(str(time), 0, time, Reduced(IMAGE, SIZE, IMAGE.copy))


def lined(*spans, confidence=0.9):
    lines = (
        Polyline(np.array([(a, 70), (b, 70)], float), np.full(2, confidence)) for a, b in spans
    )
    return Prediction(Waterline(Status.LINE_FOUND, *SIZE, tuple(lines)))


WHOLE = lined((0, 199))


def ranged(metres, bearing=0, **result):
    scan = np.full(360, np.nan)
    scan[150:210], scan[180 + bearing] = np.inf, metres
    return replace(WHOLE, result=Result(WHOLE.waterline, Ranges(17, scan), **result))


def trip_of(timed, span=(), unanswered=()):
    log = TripLog(span)
    for time, prediction in timed:
        log.add(frame_at(time), sight_of(frame_at(time), prediction))
    for time in unanswered:
        log.add_unanswered(frame_at(time))
    return log.trip()


def words(trip):
    verdict = verdict_of(trip, Assessment(10).figures() | trip.figures(), Clock(False))
    return " ".join([verdict.headline, *verdict.points])


def test_width_counts_each_column_once_and_upright_and_never_under_a_cover():
    def width(prediction):
        return sight_of(frame_at(0), prediction).line_width

    assert width(lined((0, 59), (40, 99), (180, 199))) == 0.6
    assert width(replace(WHOLE, turns=1)) == 1 / 150
    covered = np.zeros((8, 8), bool)
    covered[:, :2] = covered[0] = True
    assert width(Prediction(replace(WHOLE.waterline, covered=covered))) == 0.75


@pytest.mark.parametrize(
    ("times", "span", "blind"),
    [
        (np.arange(0, 10, 0.1), (0, 10), 0),
        (np.delete(np.arange(0, 10, 0.1), [5, 50, 51]), (), 0),
        (np.arange(0, 10, 2), (), 0),
        (np.delete(np.arange(0, 10, 0.1), np.s_[20:50]), (), 0.3),
        (np.arange(0, 4, 0.1), (0, 10), 0.6),
        (np.arange(2, 10, 0.1), (0, 10), 0.2),
    ],
    ids=["steady", "a few lost", "sampled", "a dropout", "the camera dies", "it starts late"],
)
def test_time_without_frames_is_blind(times, span, blind):
    trip = trip_of([(time, WHOLE) for time in times], span)
    assert trip.length == pytest.approx(10) and trip.figures()["blind"] == pytest.approx(blind)
    assert ("Sensor faults: no frames came" in words(trip)) == bool(blind)


@pytest.mark.parametrize("times", [[5], [5, 5, 5], [0, 0.1, 0.05, 0.2]])
def test_a_clock_that_stands_or_steps_back_loses_no_blind_frame(times):
    trip = trip_of([*((time, WHOLE) for time in times[:-1]), (times[-1], DARK)])
    assert trip.figures()["blind"] >= 1 / len(times) - 1e-6


def test_frames_with_no_recorded_result_are_not_the_cameras_fault():
    trip = trip_of([(time / 10, WHOLE) for time in range(20)], unanswered=np.arange(2, 4.05, 0.1))
    assert trip.figures()["blind"] == pytest.approx(0.5) and not trip.figures()["sensor_fault"]


def test_a_fault_with_changing_numbers_is_one_fault_and_its_ranges_are_no_approach():
    late = [ranged(0.5, blind=True, fault=f"frames are 1.{n} s old; mend it") for n in range(5)]
    trip = trip_of(
        zip(np.arange(70, 71, 0.1), [*[ranged(4)] * 4, ranged(2.5, 20), *late], strict=True)
    )
    assert words(trip) == (
        "The boat was blind for 50% of the time (0.5 s of 1 s). Why: frames are 1.0 s old (0.5 s). "
        "On average, 100% of the view's width had a waterline. "
        "The closest approach in view was 2.5 m, 20 degrees to the left, at 0:00. "
        "Sensor faults: frames are 1.0 s old (0.5 s)."
    )


def test_nothing_in_range_is_not_confused_with_nothing_known():
    clear, blind, unmeasured = (
        trip_of([(0, each)]) for each in (ranged(np.inf), ranged(1, blind=True, fault="x"), OPEN)
    )
    assert clear.figures()["closest"] == 17 and "Nothing was seen within" in words(clear)
    for trip in (blind, unmeasured):
        assert math.isnan(trip.figures()["closest"]) and "is not known" in words(trip)


def test_one_blind_frame_in_an_hour_is_neither_rounded_nor_painted_away():
    sights = [sight_of(frame_at(0), each) for each in (WHOLE, DARK)]
    log = TripLog()
    for time in range(3600):
        log.add(frame_at(time), sights[time == 1801])
    trip = log.trip()
    assert "blind for under 1% of the time (1 s of 60 min 0 s)" in words(trip)
    assert np.flatnonzero(bands_of(trip)[0].levels).tolist() == [SLOTS // 2]
    assert percent(0.999) == "over 99%"


def test_the_worst_frames_miss_the_most_and_a_blackout_does_not_crowd_them_out():
    sure_half, unsure = lined((0, 99), confidence=0.99), lined((0, 199), confidence=0.7)
    special = {30: unsure, 40: OPEN, 50: sure_half, 51: sure_half}
    gallery = Gallery()
    for time in range(200):
        frame, prediction = frame_at(time), DARK if time > 100 else special.get(time, WHOLE)
        gallery.offer_worst(frame, [Attempt(prediction, sight_of(frame, prediction))], None)
    times = [each.time for each in gallery.worst]
    assert times[:4] == [101, 111, 50, 30] and len(times) == 6 and 40 not in times
    assert gallery.worst[2].views[0][0] == "50% of the width has no line; confidence 0.99"


def test_with_labels_a_missed_wall_is_worse_than_a_low_f1():
    gallery = Gallery()
    for time, marks in [(0, Marks(0.9, 0)), (10, Marks(0.2, 0)), (20, Marks(0.8, 12))]:
        frame = frame_at(time)
        gallery.offer_worst(frame, [Attempt(WHOLE, sight_of(frame, WHOLE), marks)], None)
    assert [each.time for each in gallery.worst] == [20, 10, 0]
