"""The few frames of a recording that went worst, and its closest one, kept as small pictures."""

import math
from dataclasses import dataclass, replace

import cv2

from deepwl_ros.core.imaging import Array, rescale_points, size_of
from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.result import NOTHING_SEEN, Status
from deepwl_ros.geometry.upright import turned_image
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.writers.overlay import YELLOW, draw_comparison
from deepwl_ros.io.writers.summary import cause_of
from deepwl_ros.tools.evaluation.assessment import Marks
from deepwl_ros.tools.evaluation.document import as_jpeg
from deepwl_ros.tools.evaluation.near_banks import CRASH_BINS
from deepwl_ros.tools.evaluation.predictions import Prediction
from deepwl_ros.tools.evaluation.sight import Sight

WORST_SHOWN = 6
APART = 2.0  # seconds: neighbouring frames of a video show one and the same mistake
# Frames with one cause are few and far apart, so that a long blackout does not hide all else.
MOST_ALIKE, ALIKE_APART = 2, 10.0


@dataclass(frozen=True)
class Attempt:
    """One model's answer to a frame."""

    prediction: Prediction
    sight: Sight
    marks: Marks | None = None  # if the frame is labelled

    @property
    def mark(self) -> float:
        """Lower is worse. With no label: blind, then a missing line, then an unsure one."""
        if self.marks:
            return self.marks.f1 - self.marks.near_missed / CRASH_BINS
        confidence = self.prediction.waterline.confidence
        is_stated = self.sight.line_width and not math.isnan(confidence)
        return self.sight.known_width**2 * (confidence if is_stated else 1) - 2 * self.sight.blind

    @property
    def kind(self) -> str:
        """What frames have in common that show the same thing."""
        if self.marks:
            return ""
        if self.sight.trouble and self.sight.blind:
            return cause_of(self.sight.trouble.message)
        status = self.prediction.waterline.status
        return status.value if status is Status.NO_WATER else ""


@dataclass(frozen=True, eq=False)
class Exhibit:
    mark: float
    kind: str
    frame: str
    time: float
    views: list[tuple[str, bytes]]  # a caption and a JPEG for each model


class Gallery:
    def __init__(self) -> None:
        self.worst: list[Exhibit] = []
        self.closest: Exhibit | None = None  # for the first model; its mark is in metres

    def offer_worst(
        self, frame: Frame, attempts: list[Attempt | None], water: Array | None
    ) -> None:
        worst = min(filter(None, attempts), key=lambda each: each.mark, default=None)
        if not frame.picture or not worst:
            return
        rivals = self._rivals(frame, worst.kind)
        if all(worst.mark < each.mark for each in rivals):
            views = [_view(frame.picture, attempt, water) for attempt in attempts]
            kept = [each for each in self.worst if each not in rivals]
            kept.append(Exhibit(worst.mark, worst.kind, frame.name, frame.time, views))
            self.worst = sorted(kept, key=lambda each: each.mark)

    def _rivals(self, frame: Frame, kind: str) -> list[Exhibit]:
        """Those that would have to go, to make room for this frame."""
        alike = [each for each in self.worst if kind and each.kind == kind]
        near = [
            each
            for each in self.worst
            if not frame.is_still
            and abs(each.time - frame.time) < (ALIKE_APART if each in alike else APART)
        ]
        alike, others = ([e for e in group if e not in near] for group in (alike, self.worst))
        return near + (alike[MOST_ALIKE - 1 :] or others[WORST_SHOWN - 1 :])

    def offer_closest(self, frame: Frame, attempt: Attempt | None) -> None:
        nearest = attempt.sight.nearest if attempt else None
        record = self.closest.mark if self.closest else math.inf
        if frame.picture and nearest and nearest.metres < record:
            view = _view(frame.picture, attempt, None)
            self.closest = Exhibit(nearest.metres, "", frame.name, frame.time, [view])


def _view(frame: Reduced, attempt: Attempt | None, water: Array | None) -> tuple[str, bytes]:
    waterline = attempt.prediction.waterline if attempt else NOTHING_SEEN
    lines = tuple(
        replace(line, points=rescale_points(line.points, frame.size, size_of(frame.image)))
        for line in waterline.polylines
    )
    picture = draw_comparison(frame.image, replace(waterline, polylines=lines), water)
    for x, y in rescale_points(waterline.doubts, frame.size, size_of(picture)).tolist():
        cv2.circle(picture, (round(x), round(y)), 2, YELLOW, cv2.FILLED)
    picture = turned_image(picture, attempt.prediction.turns if attempt else 0)
    return _caption(attempt) if attempt else "no result", as_jpeg(picture)


def _caption(attempt: Attempt) -> str:
    sight, waterline = attempt.sight, attempt.prediction.waterline
    parts = [f"blind, because {sight.trouble.cause}"] if sight.blind and sight.trouble else []
    if waterline.polylines:
        if missing := round(1 - sight.line_width, 2):
            parts.append(f"{missing:.0%} of the width has no line")
        if not math.isnan(waterline.confidence):
            parts.append(f"confidence {waterline.confidence:.2f}")
    elif not parts:
        parts.append(waterline.status.value.replace("_", " "))
    if marks := attempt.marks:
        if marks.near_missed:
            parts.append(f"{marks.near_missed} degrees of near bank are missed")
        parts.append(f"F1 {marks.f1:.2f}")
    return "; ".join(parts)
