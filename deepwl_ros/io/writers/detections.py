"""The detections file: JSON Lines, one line for each sampled frame (docs/cli.md)."""

import json
import math
from pathlib import Path

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.result import NOTHING_SEEN, Polyline, Status, Waterline
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame
from deepwl_ros.pipeline import Result

FORMAT_VERSION = 1


def detection_line(frame: Frame, result: Result) -> str:
    waterline, ranges = result.waterline or NOTHING_SEEN, result.ranges
    record: dict[str, object] = {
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
    if ranges and result.clearance:
        record["metres"] = {
            "range_max": ranges.range_max,
            "scan": [_json_number(value) for value in ranges.scan.tolist()],
            "points": [list(map(_json_number, point)) for point in ranges.points.tolist()],
            "clearance": {
                side: round(free, 3) for side, free in result.clearance._asdict().items()
            },
            "blind": result.blind,
        }
    if result.fault:
        record["fault"] = result.fault
    if result.warning:
        record["warning"] = result.warning
    return json.dumps(record, separators=(",", ":"))


def _json_number(value: float) -> float | str | None:
    """JSON has neither NaN nor infinity."""
    return None if math.isnan(value) else "inf" if math.isinf(value) else round(value, 3)


def read_detections(path: Path) -> dict[str, Waterline]:
    """By the stem of each frame's name. Confidences that the file lacks are NaN."""
    found: dict[str, Waterline] = {}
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
                polylines = tuple(_polyline(each) for each in record["polylines"] if each["points"])
                # Another program's file may have a status of its own, or none.
                stated = next(
                    (s for s in Status if s.value == record.get("status")), Status.UNUSABLE
                )
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"{path} line {number} is not a detection; each line must be UTF-8 JSON like "
                    '{"frame": "a.jpg", "polylines": [{"points": [[x, y], ...]}]}'
                ) from error
            if version > FORMAT_VERSION:
                raise InputError(f"{path} has detections format {version}; upgrade deepwl_ros")
            if stem in found:
                raise InputError(f"{path} line {number} repeats frame {stem}; keep one line for it")
            found[stem] = Waterline(Status.LINE_FOUND if polylines else stated, 0, 0, polylines)
    return found


def _polyline(line: dict[str, object]) -> Polyline:
    points = np.array(line["points"], float)
    if points.shape[1:] != (2,) or not (np.abs(points) < 1e6).all():
        raise ValueError("points must be finite pairs")
    return Polyline(points, np.broadcast_to(np.array(line.get("confidences"), float), len(points)))
