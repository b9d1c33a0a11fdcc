"""The detections file: JSON Lines, one line for each sampled frame (docs/cli.md)."""

import json
from pathlib import Path

import numpy as np

from deepwl_ros.detection.imaging import Array
from deepwl_ros.detection.result import Waterline
from deepwl_ros.errors import InputError
from deepwl_ros.sources.frame import NANOSECONDS, Frame

FORMAT_VERSION = 1


def detection_line(frame: Frame, waterline: Waterline) -> str:
    record = {
        "format": FORMAT_VERSION,
        "frame": frame.name,
        "index": frame.index,
        "stamp": None if frame.stamp_ns is None else frame.stamp_ns / NANOSECONDS,
        "size": [waterline.width, waterline.height],
        "status": waterline.status.value,
        "polylines": [
            {
                "points": line.points.astype(float).round(2).tolist(),
                "confidences": line.confidences.astype(float).round(3).tolist(),
            }
            for line in waterline.polylines
        ],
    }
    return json.dumps(
        record | ({"fault": frame.fault} if frame.fault else {}), separators=(",", ":")
    )


def read_detections(path: Path) -> dict[str, list[Array]]:
    """Each frame's polylines, by the stem of its name."""
    found: dict[str, list[Array]] = {}
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                stem, version = (
                    Path(record["frame"]).stem,
                    int(record.get("format", FORMAT_VERSION)),
                )
                polylines = [
                    _points(each["points"]) for each in record["polylines"] if each["points"]
                ]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"{path} line {number} is not a detection; each line must be UTF-8 JSON like "
                    '{"frame": "a.jpg", "polylines": [{"points": [[x, y], ...]}]}'
                ) from error
            if version > FORMAT_VERSION:
                raise InputError(f"{path} has detections format {version}; upgrade deepwl_ros")
            if stem in found:
                raise InputError(f"{path} line {number} repeats frame {stem}; keep one line for it")
            found[stem] = polylines
    return found


def _points(values: object) -> Array:
    points = np.array(values, float)
    if points.shape[1:] != (2,) or not (np.abs(points) < 1e6).all():
        raise ValueError("points must be finite pairs")
    return points
