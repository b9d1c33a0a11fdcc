"""Finds the waterline in a boat's camera frames: `Detector` in pixels, `Pipeline` in metres."""

from importlib import import_module
from typing import TYPE_CHECKING

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.sensors import ImuSample
from deepwl_ros.core.settings import Settings

if TYPE_CHECKING:
    from deepwl_ros.core.result import Polyline, Status, Waterline
    from deepwl_ros.detection.detector import Detector
    from deepwl_ros.geometry.camera import Camera
    from deepwl_ros.geometry.clearance import Clearance
    from deepwl_ros.geometry.ranges import Ranges
    from deepwl_ros.pipeline import Pipeline, Result

__all__ = [
    "Camera",
    "Clearance",
    "Detector",
    "ImuSample",
    "InputError",
    "Pipeline",
    "Polyline",
    "Ranges",
    "Result",
    "Settings",
    "Status",
    "Waterline",
]

# OpenCV loads late, so that the node and the CLI can set its limits first (core/process.py).
_LATE = {
    "Camera": "geometry.camera",
    "Clearance": "geometry.clearance",
    "Detector": "detection.detector",
    "Pipeline": "pipeline",
    "Polyline": "core.result",
    "Ranges": "geometry.ranges",
    "Result": "pipeline",
    "Status": "core.result",
    "Waterline": "core.result",
}


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"deepwl_ros.{_LATE[name]}"), name)
