"""A Rangefinder that is fed from a bag's own CameraInfo, Imu and static transforms."""

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.pose import matrix_of
from deepwl_ros.geometry.rangefinder import Rangefinder
from deepwl_ros.geometry.ranges import Ranges
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.readers.topics import CAMERA_INFO, IMU, TRANSFORMS


class RecordedRangefinder:
    def __init__(self, settings: Settings, image_topic: str) -> None:
        self._finder = Rangefinder(settings, image_topic, self._transform)
        self._parents: dict[str, tuple[str, Array]] = {}

    def measure(self, frame: Frame, waterline: Waterline) -> tuple[Ranges, str]:
        """The ranges, and why they are all unknown if something is missing."""
        try:
            for kind, message, _ in frame.sensor_messages:
                if kind == CAMERA_INFO:
                    self._finder.add_info(message)
                elif kind == IMU:
                    self._finder.attitude.add(message)
                elif kind == TRANSFORMS:
                    for link in message.transforms:
                        parent = link.header.frame_id, matrix_of(link.transform)
                        self._parents[link.child_frame_id] = parent
            if frame.fault:
                return self._finder.unknown(), ""
            return self._finder.measure(waterline, frame.stamp_ns or 0, frame.frame_id), ""
        except InputError as error:
            return self._finder.unknown(), str(error)

    def _transform(self, target: str, source: str) -> Array:
        (root, to_root), (other_root, target_to_root) = map(self._rooted, (source, target))
        if root != other_root:
            raise InputError(f"the bag's /tf_static does not join {source!r} to {target!r}")
        return np.asarray(np.linalg.inv(target_to_root) @ to_root)

    def _rooted(self, frame_id: str) -> tuple[str, Array]:
        matrix, unvisited = np.eye(4), dict(self._parents)
        while frame_id in unvisited:
            frame_id, step = unvisited.pop(frame_id)
            matrix = step @ matrix
        return frame_id, matrix
