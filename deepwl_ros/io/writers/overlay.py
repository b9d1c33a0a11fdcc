"""Frames with their results drawn on them. The line is blue, as in the paper's figures."""

from pathlib import Path
from textwrap import wrap

import cv2
import numpy as np

from deepwl_ros.core.imaging import (
    Array,
    frame_scale,
    rescale_points,
    resize,
    shore,
    shrink,
    size_of,
)
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.io.files import replacing
from deepwl_ros.io.writers.guides import BLACK, FONT, WHITE, draw_guides, shade_corridor, shade_hull
from deepwl_ros.pipeline import Pipeline, Result

COMPARISON_SCALE = 0.5
BLUE, YELLOW, ORANGE, RED = (255, 0, 0), (0, 220, 255), (0, 128, 255), (0, 0, 200)


def draw_result(image: Array, result: Result, pipeline: Pipeline) -> Array:
    """The line, with all that the set-up says of the frame, and any fault."""
    picture, settings, waterline = image.copy(), pipeline.settings, result.waterline
    assert waterline, "a frame with a picture has a waterline"
    if result.viewpoint and result.clearance and result.clearance.ahead > 0:
        shade_corridor(picture, result.viewpoint, result.clearance.ahead, settings.boat_width)
    if pipeline.unmasked is not None:
        shade_hull(picture, pipeline.unmasked)
    if settings.show_peepholes:
        _draw_peepholes(picture, waterline)
    if result.viewpoint:
        draw_guides(picture, result.viewpoint)
    _draw_lines(picture, waterline)

    heading = _status(waterline)
    if result.clearance:
        heading += "  BLIND" if result.blind else f"  {result.clearance.ahead:.1f} m free ahead"
    alarm = result.blind or result.blocked or waterline.status is Status.UNUSABLE
    _caption(picture, [heading, result.fault], alarm)
    return picture


def draw_overlay(image: Array, waterline: Waterline) -> Array:
    """The line and its peepholes, as in the paper's figures."""
    picture = image.copy()
    _draw_peepholes(picture, waterline)
    _draw_lines(picture, waterline)
    _caption(picture, [_status(waterline)], waterline.status is Status.UNUSABLE)
    return picture


def _draw_peepholes(picture: Array, waterline: Waterline) -> None:
    weight = max(1, round(frame_scale(picture)))
    for left, top, right, bottom in np.rint(waterline.peepholes).astype(int).tolist():
        cv2.rectangle(picture, (left, top), (right, bottom), YELLOW, weight)


def _draw_lines(picture: Array, waterline: Waterline) -> None:
    weight = max(2, round(4 * frame_scale(picture)))
    for point in np.rint(waterline.doubts).astype(int).tolist():
        cv2.circle(picture, point, weight // 2, ORANGE, cv2.FILLED)
    lines = [np.rint(line.points).astype(np.int32) for line in waterline.polylines]
    cv2.polylines(picture, lines, False, BLUE, weight)


def _status(waterline: Waterline) -> str:
    return f"{waterline.status.value}  {1000 * waterline.processing_time:.0f} ms"


def _caption(picture: Array, paragraphs: list[str], alarm: bool) -> None:
    scale = frame_scale(picture)
    size, weight = max(0.35, scale), max(1, round(2 * scale))
    (letter, height), _ = cv2.getTextSize("n", FONT, size, weight)
    lines = (line for each in paragraphs for line in wrap(each, picture.shape[1] // letter))
    for row, line in enumerate(lines):
        (width, _), _ = cv2.getTextSize(line, FONT, size, weight)
        top, ground = 2 * height * row, RED if alarm else BLACK
        cv2.rectangle(picture, (0, top), (width + height, top + 2 * height), ground, cv2.FILLED)
        origin = (height // 2, top + 3 * height // 2)
        cv2.putText(picture, line, origin, FONT, size, WHITE, weight, cv2.LINE_AA)


def draw_comparison(image: Array, waterline: Waterline | None, water: Array | None) -> Array:
    """A small copy of the frame, with the true line in red under the estimate in blue."""
    picture = shrink(image, COMPARISON_SCALE).copy()
    if water is not None:
        edge = shore(resize(water.view(np.uint8) * np.uint8(255), size_of(picture)) > 127)
        picture[cv2.dilate(edge.view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = (0, 0, 255)
    for line in waterline.polylines if waterline else ():
        points = rescale_points(line.points, size_of(image), size_of(picture))
        cv2.polylines(picture, [np.rint(points).astype(np.int32)], False, BLUE, 2)
    return picture


def write_picture(path: Path, picture: Array) -> None:
    with replacing(path) as draft:
        draft.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
