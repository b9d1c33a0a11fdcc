"""The node's publishers."""

from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image

from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.result import Waterline
from deepwl_ros.io.writers.overlay import draw_result
from deepwl_ros.io.writers.ros_messages import METRES_TOPICS, TOPIC_TYPES
from deepwl_ros.node.message_types import MESSAGES, image_message, message_class
from deepwl_ros.pipeline import Pipeline, Result


class Outputs:
    """What is costly to build is built only while somebody subscribes."""

    def __init__(self, node: Node) -> None:
        self._publishers = {
            name: node.create_publisher(message_class(kind), f"~/{name}", 10)
            for name, kind in TOPIC_TYPES.items()
        }
        self._publishers["debug_image"] = node.create_publisher(Image, "~/debug_image", 1)

    def publish_pixels(self, waterline: Waterline | None, header: Any) -> None:
        self._publishers["polyline"].publish(MESSAGES.polyline(waterline, header))
        if self._is_heard("overlay"):
            self._publishers["overlay"].publish(MESSAGES.overlay(waterline, header))

    def publish_metres(self, result: Result, stamp_ns: int, frame_id: str) -> None:
        if self._is_heard(*METRES_TOPICS):
            for name, message in MESSAGES.metres(result, stamp_ns, frame_id).items():
                self._publishers[name].publish(message)

    def publish_debug_image(
        self, picture: Reduced, result: Result, pipeline: Pipeline, header: Any
    ) -> None:
        if self._is_heard("debug_image"):
            overlay = draw_result(picture.full(), result, pipeline)
            self._publishers["debug_image"].publish(image_message(overlay, header))

    def _is_heard(self, *names: str) -> bool:
        return any(self._publishers[name].get_subscription_count() for name in names)
