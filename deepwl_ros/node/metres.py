"""The node's outputs in metres, and the sensors that they need."""

import threading
import time
from collections import deque
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Imu

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.rangefinder import Rangefinder, Transforms
from deepwl_ros.io.readers.topics import CAMERA_INFO, info_topic
from deepwl_ros.io.writers.ros_messages import TOPIC_TYPES
from deepwl_ros.node.message_types import MESSAGES, message_class
from deepwl_ros.node.subscriptions import IMU_TOPIC, MatchingSubscription, qos

LONGEST_WAIT = 0.2  # seconds, for the IMU's sample that follows a frame


class MetresPublisher:
    """A result waits here for its attitude, so that the detector never does."""

    def __init__(self, node: Node, image_topic: str, settings: Settings) -> None:
        self._node, self._lock = node, threading.Lock()
        self._finder = Rangefinder(settings, image_topic, self._transform)
        self._publishers = {
            name: node.create_publisher(message_class(TOPIC_TYPES[name]), f"~/{name}", 10)
            for name in ("scan", "scan_frd", "points")
        }
        self._waiting: deque[tuple[Waterline, int, str, float]] = deque()
        self._info = MatchingSubscription(node, self._take_info, raw=False)
        self._info_topic = info_topic(image_topic)
        self._imu: Any = None
        self._tf: Transforms | None = None
        self.missing = ""  # why the latest frame gave no metres
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        if settings.mounting == "tf" and self._tf is None:
            try:
                from deepwl_ros.node.transforms import TfTransforms
            except ImportError as error:
                raise InputError(
                    "mounting is tf, but tf2_ros is not installed; install it, or set camera_height"
                ) from error
            self._tf = TfTransforms(self._node)
        self._finder.settings = settings
        # rclpy spends real time on each message, so the IMU is heard only if it is of use.
        wants_imu = settings.wants_metres and settings.attitude == "imu"
        if wants_imu and self._imu is None:
            self._imu = self._node.create_subscription(
                Imu, IMU_TOPIC, self._take_imu, qos(200, reliable=False)
            )
        elif self._imu is not None and not wants_imu:
            self._node.destroy_subscription(self._imu)
            self._imu = None

    def follow(self) -> None:
        wanted = self._finder.settings.wants_metres
        self._info.follow([self._info_topic] if wanted else [], [CAMERA_INFO])

    def submit(self, waterline: Waterline, stamp: int, frame_id: str) -> None:
        self._waiting.append((waterline, stamp, frame_id, time.monotonic() + LONGEST_WAIT))
        self.flush()

    def flush(self) -> None:
        with self._lock:
            while self._waiting:
                waterline, stamp, frame_id, deadline = self._waiting[0]
                early = waterline.width and self._finder.attitude.is_behind(stamp)
                if early and time.monotonic() < deadline:
                    return
                self._waiting.popleft()
                self._publish(waterline, stamp, frame_id)

    def _publish(self, waterline: Waterline, stamp: int, frame_id: str) -> None:
        ranges = self._finder.unknown()
        if waterline.width:
            try:
                ranges, self.missing = self._finder.measure(waterline, stamp, frame_id), ""
            except InputError as error:
                self.missing = str(error)
        if any(each.get_subscription_count() for each in self._publishers.values()):
            for name, message in MESSAGES.metres(
                ranges, stamp, self._finder.settings.base_frame
            ).items():
                self._publishers[name].publish(message)

    def _take_info(self, _: str, info: CameraInfo) -> None:
        self._finder.add_info(info)

    def _take_imu(self, imu: Imu) -> None:
        with self._lock:
            self._finder.attitude.add(imu)
        self.flush()

    def _transform(self, target: str, source: str) -> Array:
        assert self._tf, "configure() makes it before the mounting turns to tf"
        return self._tf(target, source)
