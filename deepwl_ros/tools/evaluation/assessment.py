"""How one detector did on one recording, gathered frame by frame."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.tools.evaluation.metrics import NOT_DETECTED, Scores, Truth, mean_scores
from deepwl_ros.tools.evaluation.near_banks import SHARES, count_bearings
from deepwl_ros.tools.evaluation.safety import OBJECT_SIZES, judge_safety
from deepwl_ros.tools.evaluation.steadiness import SteadinessMeter
from deepwl_ros.tools.evaluation.trip import TripLog

SURE = 0.9
CONFIDENCE_BANDS = (0.0, 0.5, 0.7, 0.85, 0.95)  # the least of each
# Steadiness is slow to measure, so a recording of over so many frames gives only so many pairs.
SHORT, PAIRS = 400, 100

Figures = dict[str, float]


class Marks(NamedTuple):
    """Of one labelled frame."""

    f1: float
    near_missed: int  # degrees of near bank that the scan does not have


class Assessment:
    def __init__(self, tolerance: float, span: tuple[float, ...] = ()) -> None:
        self._tolerance, self._meter = tolerance, SteadinessMeter()
        self._measured_at = 0
        self.log = TripLog(span)
        self.scores: list[Scores] = []
        self._counts: Counter[str] = Counter()
        self._series: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))
        # Points, their summed confidence and how many are right, for each band.
        self._bands = np.zeros((3, len(CONFIDENCE_BANDS)))
        self._start: float | None = None

    def series(self, name: str) -> Array:
        """`time`, `confidence` and `latency_ms` have one value for each result."""
        return np.array(self._series[name])

    def add(self, frame: Frame, waterline: Waterline, truth: Truth | None) -> Marks | None:
        self._start = frame.time if self._start is None else self._start
        self._counts.update(["frames", waterline.status.value, *["bad_frames"] * bool(frame.fault)])
        self._note(
            time=frame.time - self._start,
            confidence=waterline.confidence,
            latency_ms=1000 * waterline.processing_time if waterline.timings else math.nan,
        )
        if frame.picture and not frame.is_still:
            self._measure_steadiness(frame, frame.picture.image, waterline)
        return self._judge(waterline, truth) if truth else None

    def add_unanswered(self, scores_zero: bool) -> None:
        self._counts["unanswered"] += 1
        self.scores += [NOT_DETECTED] * scores_zero

    def _note(self, **values: float) -> None:
        for name, value in values.items():
            self._series[name].append(value)

    def _measure_steadiness(self, frame: Frame, image: Array, waterline: Waterline) -> None:
        count = self._counts["frames"]
        expected = max(count, (frame.total or 0) * count // (frame.index + 1))
        stride, since = 1 if expected <= SHORT else expected // PAIRS, count - self._measured_at
        if since < stride - 1:
            self._meter.forget()
            return
        found = asdict(self._meter.measure(image, waterline))
        if since >= stride:
            self._measured_at = count
            for _ in range(since):  # it stands for the pairs that were left out
                self._note(**found)

    def _judge(self, waterline: Waterline, truth: Truth) -> Marks:
        self.scores.append(
            truth.score((line.points for line in waterline.polylines), self._tolerance)
        )
        bearings = count_bearings(truth.water, waterline)
        self._counts.update(bearings)
        safety = judge_safety(truth.with_specks, waterline, self._tolerance)
        self._note(
            overclaim=safety.overclaim, unknown=safety.unknown, false_alarm=safety.false_alarm
        )
        for size, found in safety.objects:
            least = max(each for each in OBJECT_SIZES if each <= size)
            self._counts.update({f"objects_{least}": 1, f"found_{least}": int(found)})
        confidences, errors = truth.judge_points(waterline.polylines)
        given = ~np.isnan(confidences)
        confidences, right = confidences[given], errors[given] <= self._tolerance
        bands = np.digitize(confidences, CONFIDENCE_BANDS[1:])
        for row, weights in zip(self._bands, (None, confidences, right), strict=True):
            row += np.bincount(bands, weights, len(CONFIDENCE_BANDS))
        sure = confidences >= SURE
        self._counts.update(
            points=len(sure), sure=int(sure.sum()), sure_right=int(right[sure].sum())
        )
        return Marks(self.scores[-1].f1, bearings["near"] - bearings["near_seen"])

    def reliability(self) -> list[tuple[float, float, float, float]]:
        """For each band: its least confidence, share of points, mean confidence and share right."""
        total = self._bands[0].sum()
        return [
            (least, count / total, stated / count, right / count)
            for least, (count, stated, right) in zip(CONFIDENCE_BANDS, self._bands.T, strict=True)
            if count
        ]

    def figures(self) -> Figures:
        """By the names of docs/evaluating.md. One that cannot be had is NaN."""
        counts = self._counts

        def share(part: str, whole: str) -> float:
            return counts[part] / counts[whole] if counts[whole] else math.nan

        latencies = self.series("latency_ms")
        latencies = latencies[~np.isnan(latencies)]
        middle, slow = np.percentile(latencies, [50, 99]) if latencies.size else (math.nan,) * 2
        scores = asdict(mean_scores(self.scores) if self.scores else NOT_DETECTED)
        averaged = ("confidence", "jitter", "flicker", "overclaim", "unknown", "false_alarm")
        return {
            **{name: counts[name] for name in ("frames", "bad_frames", "unanswered")},
            "labelled": len(self.scores),
            **{status.value: share(status.value, "frames") for status in Status},
            **self.log.trip().figures(),
            "latency_ms": float(middle),
            "latency_p99_ms": float(slow),
            **{name: known_mean(self._series[name]) for name in averaged},
            **(scores if self.scores else dict.fromkeys(scores, math.nan)),
            **{name: share(name, whole) for name, whole in SHARES.items()},
            "sure_share": share("sure", "points"),
            "sure_right": share("sure_right", "sure"),
            **{f"objects_{size}": counts[f"objects_{size}"] for size in OBJECT_SIZES},
            **{f"found_{size}": counts[f"found_{size}"] for size in OBJECT_SIZES},
        }


def known_mean(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return float(np.mean(known)) if known else math.nan


def overall(sites: Iterable[Figures]) -> Figures:
    """Counts are summed over the sites. The rest is averaged, so that each site weighs the same."""
    rows = list(sites)
    return {
        name: (sum if isinstance(first, int) else known_mean)([row[name] for row in rows])
        for name, first in rows[0].items()
    } | {"closest": float(np.fmin.reduce([row["closest"] for row in rows]))}
