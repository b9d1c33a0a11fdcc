"""CameraInfo and Imu messages, of rclpy or of rosbags, into a Pipeline."""

from typing import Any

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.sensors import ImuSample
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.io.readers.frame import NANOSECONDS, stamp_of
from deepwl_ros.io.readers.topics import base_topic, info_topic
from deepwl_ros.pipeline import Pipeline

NOT_MEASURED = -1  # as the first number of a covariance, by REP 145


class SensorFeed:
    def __init__(self, pipeline: Pipeline, image_topic: str) -> None:
        self._pipeline = pipeline
        # image_proc's names say that the lens is already undone.
        name = base_topic(image_topic).rpartition("/")[2]
        pipeline.rectified = "rect" in name.split("_")
        pipeline.forget_camera(
            f"no CameraInfo has come on {info_topic(image_topic)}; "
            "calibrate the camera and give the driver its file, or set calibration_file"
        )

    def add_camera_info(self, info: Any) -> None:
        try:
            self._pipeline.set_camera(Camera.from_info(info, self._pipeline.rectified))
        except InputError as error:
            self._pipeline.forget_camera(str(error))

    def add_imu(self, imu: Any) -> None:
        self._pipeline.add_imu(imu_sample(imu))


def imu_sample(imu: Any) -> ImuSample:
    def measured(name: str, axes: str) -> list[float] | None:
        if getattr(imu, f"{name}_covariance")[0] == NOT_MEASURED:
            return None
        return [getattr(getattr(imu, name), axis) for axis in axes]

    return ImuSample(
        time=stamp_of(imu.header) / NANOSECONDS,
        orientation=measured("orientation", "xyzw"),
        acceleration=measured("linear_acceleration", "xyz"),
        angular_velocity=measured("angular_velocity", "xyz"),
        frame_id=imu.header.frame_id,
    )
