"""A subscription that fits itself to the camera: raw or compressed, reliable or best-effort."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from deepwl_ros.sources.messages import COMPRESSED, RAW

INPUT_TOPIC = "camera/image_raw"
MESSAGE_TYPES = {RAW: Image, COMPRESSED: CompressedImage}


@dataclass(frozen=True)
class Offer:
    topic: str
    kind: str
    reliable: bool


class CameraSubscription:
    """Hands on frames still serialised, so that those which sampling drops cost no decoding."""

    def __init__(self, node: Node, receive: Callable[[type, bytes], None]) -> None:
        self._node, self._receive = node, receive
        self._subscription = None
        self.topic: str = node.resolve_topic_name(INPUT_TOPIC)
        self.offer: Offer | None = None

    def follow(self) -> None:
        """Subscribe anew if what the graph offers has changed."""
        offer = self._find()
        if offer == self.offer:
            return
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self.offer, self._subscription = offer, None
        if offer:
            # A reliable subscriber loses far fewer large frames, but hears no best-effort camera.
            policy = ReliabilityPolicy.RELIABLE if offer.reliable else ReliabilityPolicy.BEST_EFFORT
            kind = MESSAGE_TYPES[offer.kind]
            self._subscription = self._node.create_subscription(
                kind,
                offer.topic,
                partial(self._receive, kind),
                QoSProfile(depth=3, reliability=policy),
                raw=True,
            )
            self._node.get_logger().info(f"listening to {offer.topic} ({policy.name.lower()})")

    def _find(self) -> Offer | None:
        for topic in (self.topic, f"{self.topic}/compressed"):
            publishers = self._node.get_publishers_info_by_topic(topic)
            for kind in MESSAGE_TYPES:
                policies = {
                    each.qos_profile.reliability for each in publishers if each.topic_type == kind
                }
                if policies:
                    return Offer(topic, kind, policies == {ReliabilityPolicy.RELIABLE})
        return None
