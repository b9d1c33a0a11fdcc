"""The node's inputs for metres. Each is heard only while it is of use."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Imu

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.mounting import Transforms
from deepwl_ros.io.readers.topics import CAMERA_INFO, info_topic
from deepwl_ros.io.sensor_feed import SensorFeed
from deepwl_ros.node.subscriptions import IMU_TOPIC, MatchingSubscription, qos
from deepwl_ros.pipeline import Pipeline


class SensorSubscriptions:
    def __init__(
        self, node: Node, pipeline: Pipeline, image_topic: str, after_imu: Callable[[], None]
    ) -> None:
        self._node, self._after_imu = node, after_imu
        self._feed = SensorFeed(pipeline, image_topic)
        self._info_topic = info_topic(image_topic)
        self._info = MatchingSubscription(
            node, lambda _, info: self._feed.add_camera_info(info), raw=False
        )
        self._imu: Any = None

    def follow(self, settings: Settings) -> None:
        self._info.follow([self._info_topic] if settings.wants_camera_info else [], [CAMERA_INFO])
        if settings.wants_imu and self._imu is None:
            self._imu = self._node.create_subscription(
                Imu, IMU_TOPIC, self._take_imu, qos(200, reliable=False)
            )
        elif self._imu is not None and not settings.wants_imu:
            self._node.destroy_subscription(self._imu)
            self._imu = None

    def _take_imu(self, imu: Imu) -> None:
        self._feed.add_imu(imu)
        self._after_imu()


class OptionalTransforms:
    """TF, from when the settings first ask for it."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._tf: Transforms | None = None

    def prepare(self, settings: Settings) -> None:
        if settings.mounting == "tf" and self._tf is None:
            try:
                from deepwl_ros.node.transforms import TfTransforms
            except ImportError as error:
                raise InputError(
                    "mounting is tf, but tf2_ros is not installed; install it, or set camera_height"
                ) from error
            self._tf = TfTransforms(self._node)

    def __call__(self, target: str, source: str) -> Array:
        assert self._tf, "prepare() comes before the mounting turns to tf"
        return self._tf(target, source)
