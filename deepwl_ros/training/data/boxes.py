"""Boxes drawn about buoys and other small things, in frames that have no mask."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array

Box = tuple[int, int, int, int]  # left, top, right, bottom
COLUMNS = ("x0", "y0", "x1", "y1")


def read_boxes(folder: Path) -> dict[str, list[Box]]:
    """The boxes in `folder`/boxes.csv, by the stem of their picture."""
    path, boxes = folder / "boxes.csv", defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = ([cell.strip() for cell in row] for row in csv.reader(file))
            header, *filled = filter(any, rows)
        for row in filled:
            cells = dict(zip(map(str.lower, header), row, strict=False))
            x0, y0, x1, y1 = (round(float(cells[name])) for name in COLUMNS)
            boxes[cells["stem"]].append((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
    except (OSError, ValueError, OverflowError, KeyError, csv.Error) as error:
        cause = f"no {error} in a row" if isinstance(error, KeyError) else error
        raise InputError(
            f"cannot read {path} ({cause}); save it as UTF-8 with commas, "
            f"with the columns stem, {', '.join(COLUMNS)}"
        ) from error
    if not boxes:
        raise InputError(f"{path} holds no box; add a row for each buoy")
    return dict(boxes)


def inside_boxes(boxes: list[Box], shape: tuple[int, ...]) -> Array:
    """True in a rounded shape that fills each box."""
    inside = np.zeros(shape[:2], bool)
    rows, columns = np.arange(shape[0])[:, None] + 0.5, np.arange(shape[1]) + 0.5
    for left, top, right, bottom in boxes:
        across = (2 * columns - left - right) / max(1, right - left)
        down = (2 * rows - top - bottom) / max(1, bottom - top)
        inside |= np.abs(across) ** 2.5 + np.abs(down) ** 2.5 <= 1
    return inside
