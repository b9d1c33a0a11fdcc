"""What is left of the metres when a recording has no CameraInfo, TF or IMU."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from deepwl_ros.core.errors import Report
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.readers.topics import CAMERA_INFO, IMU, TRANSFORMS


def with_what_is_there(
    settings: Settings, source: Path, kinds: Container[str], report: Report
) -> Settings:
    """`kinds` are the message types that `source` holds."""
    if settings.mounting == "tf" and TRANSFORMS not in kinds:
        lack = "no TF; add --mounting parameters and --camera-height"
    elif settings.wants_camera_info and CAMERA_INFO not in kinds:
        lack = "no CameraInfo; add --calibration-file or --field-of-view"
    elif settings.wants_imu and IMU not in kinds:
        report(f"{source} has no IMU, so the boat is taken as level")
        return replace(settings, attitude="level")
    else:
        return settings
    report(f"no metres: {source} has {lack}")
    return replace(settings, mounting="parameters", camera_height=0.0)
