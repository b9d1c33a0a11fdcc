"""YOLO: a text file for each picture. A line is a class number, then fractions of the frame."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import yaml

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.labels import shapes
from deepwl_ros.io.labels.label import Size, text_of

CLASS_LISTS = ("classes.txt", "obj.names")
FARTHEST = 2.0  # frames: a shape may reach a little outside


def read_yolo(paths: Sequence[Path], folder: Path) -> list[shapes.Drawing]:
    names = _class_names(folder)
    return [_drawing(path, names) for path in paths]


def _class_names(folder: Path) -> dict[int, str]:
    """From the list beside the files, or above them: Roboflow's is above train/labels."""
    for place in (folder, *folder.resolve().parents[:2]):
        for path in sorted(place.glob("data*.y*ml")):
            try:
                names = yaml.safe_load(text_of(path))["names"]
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {int(number): str(name) for number, name in pairs}
            except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f"{path} is not YAML with a list of names; export it again"
                ) from error
        for name in CLASS_LISTS:
            if (place / name).is_file():
                return dict(enumerate(text_of(place / name).splitlines()))
    return {}


def _drawing(path: Path, names: dict[int, str]) -> shapes.Drawing:
    drawn = []
    for number, line in enumerate(text_of(path).splitlines(), 1):
        if words := line.split():
            with shapes.reading(f"{path} line {number}", "YOLO"):
                kind = int(words[0])
                if names and kind not in names:
                    raise ValueError(f"class {kind} is not in the list of names")
                drawn.append((names[kind] if names else str(kind), _corners(words[1:])))
    # YOLO has no order, so the smaller shape is on top.
    drawn.sort(key=lambda each: -cv2.contourArea(each[1].astype(np.float32)))
    parts = [shapes.Shape(name, partial(_cover, corners)) for name, corners in drawn]
    return shapes.Drawing(path.name, str(path), None, parts)


def _corners(words: list[str]) -> Array:
    # A fifth number is a box's track.
    numbers = np.array(words[:4] if len(words) == 5 else words, float)
    if len(numbers) < 4 or len(numbers) % 2:
        raise ValueError("it is neither a box nor a polygon")
    if not (np.abs(numbers) < FARTHEST).all():
        raise ValueError("its numbers must be fractions of the frame's width and height")
    points = numbers.reshape(-1, 2)
    if len(points) > 2:
        return points
    return np.asarray(points[0] + points[1] / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]))


def _cover(corners: Array, size: Size) -> Array:
    return shapes.polygon(corners * size, size)
