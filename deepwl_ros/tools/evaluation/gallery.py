"""The few frames of a recording that went worst, kept as small pictures."""

from dataclasses import dataclass

import cv2

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.writers.overlay import draw_comparison

WORST_SHOWN = 6
APART = 2.0  # seconds: neighbouring frames of a video show one and the same mistake


@dataclass(frozen=True)
class Attempt:
    """One model's answer to a frame."""

    waterline: Waterline | None = None
    f1: float | None = None  # if the frame is labelled


@dataclass(frozen=True, eq=False)
class Exhibit:
    mark: float
    frame: str
    time: float
    views: list[tuple[str, bytes]]  # a caption and a JPEG for each contender


class Gallery:
    def __init__(self) -> None:
        self.worst: list[Exhibit] = []

    def offer(self, frame: Frame, attempts: list[Attempt], water: Array | None) -> None:
        marks = [_mark(each.waterline, each.f1) for each in attempts if each.waterline]
        if frame.picture is None or not marks:
            return
        near = [each for each in self.worst if abs(each.time - frame.time) < APART]
        rivals = near if near and not frame.is_still else self.worst[WORST_SHOWN - 1 :]
        if all(min(marks) < each.mark for each in rivals):
            image = frame.picture.full()
            views = [_view(image, attempt, water) for attempt in attempts]
            kept = [each for each in self.worst if each not in rivals]
            kept.append(Exhibit(min(marks), frame.name, frame.time, views))
            self.worst = sorted(kept, key=lambda each: each.mark)


def _mark(waterline: Waterline, f1: float | None) -> float:
    if f1 is not None:
        return f1
    return 1.0 if waterline.status in (Status.OPEN_WATER, Status.NO_WATER) else waterline.confidence


def _view(image: Array, attempt: Attempt, water: Array | None) -> tuple[str, bytes]:
    caption, waterline, f1 = "no result", attempt.waterline, attempt.f1
    if waterline:
        caption = f"{waterline.status.value}, confidence {waterline.confidence:.2f}"
        caption += "" if f1 is None else f", F1 {f1:.2f}"
    picture = draw_comparison(image, waterline, water)
    return caption, cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
