"""Finds the waterline in a boat's camera frames: `Detector().detect(bgr)`."""

from importlib import import_module
from typing import TYPE_CHECKING

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.settings import Settings

if TYPE_CHECKING:
    from deepwl_ros.core.result import Polyline, Status, Waterline
    from deepwl_ros.detection.detector import Detector

__all__ = ["Detector", "InputError", "Polyline", "Settings", "Status", "Waterline"]


def __getattr__(name: str) -> object:
    # OpenCV loads late, so that the node and the CLI can set its limits first (process.py).
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "detection.detector" if name == "Detector" else "core.result"
    return getattr(import_module(f"deepwl_ros.{module}"), name)
