"""The debug picture: the line in blue, as in the paper's figures, with peepholes and timing."""

from pathlib import Path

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

COMPARISON_SCALE = 0.5
BLUE, YELLOW, WHITE, RED, BLACK = (
    (255, 0, 0),
    (0, 220, 255),
    (255, 255, 255),
    (0, 0, 200),
    (0, 0, 0),
)


def draw_overlay(image: Array, waterline: Waterline) -> Array:
    picture, scale = image.copy(), frame_scale(image)
    for left, top, right, bottom in np.rint(waterline.peepholes).astype(int).tolist():
        cv2.rectangle(picture, (left, top), (right, bottom), YELLOW, max(1, round(scale)))
    lines = [np.rint(line.points).astype(np.int32) for line in waterline.polylines]
    cv2.polylines(picture, lines, False, BLUE, max(2, round(4 * scale)))

    caption = f"{waterline.status.value}  {1000 * waterline.processing_time:.0f} ms"
    font, size, weight = cv2.FONT_HERSHEY_SIMPLEX, max(0.35, scale), max(1, round(2 * scale))
    (width, height), _ = cv2.getTextSize(caption, font, size, weight)
    ground = RED if waterline.status is Status.UNUSABLE else BLACK
    cv2.rectangle(picture, (0, 0), (width + height, 2 * height), ground, cv2.FILLED)
    cv2.putText(
        picture, caption, (height // 2, 3 * height // 2), font, size, WHITE, weight, cv2.LINE_AA
    )
    return picture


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
