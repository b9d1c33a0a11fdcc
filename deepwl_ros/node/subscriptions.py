"""A subscription that fits itself to a camera: raw or compressed, reliable or best-effort."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from deepwl_ros.io.readers.topics import CAMERAS, RAW
from deepwl_ros.node.message_types import message_class

INPUT_TOPIC = "camera/image_raw"
IMU_TOPIC = "imu/data"


def qos(depth: int, reliable: bool, latched: bool = False) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


@dataclass(frozen=True)
class PublisherInfo:
    topic: str
    kind: str
    reliable: bool
    latched: bool

    @property
    def missing_package(self) -> str:
        """The package of a video type, if it is not on this computer."""
        package = self.kind.partition("/")[0]
        return "" if find_spec(package) else package

    @property
    def depth(self) -> int:
        """Messages to queue. Video needs every packet, and its packets are small."""
        return 10 if self.kind in CAMERAS and self.kind != RAW else 3

    @property
    def loss_hint(self) -> str:
        """The likely cure, if frames from this publisher are lost."""
        if self.kind != RAW or self.reliable:
            return ""
        return (
            "Fast DDS drops large best-effort frames by default, "
            "so give the camera driver config/fastdds_large_frames.xml"
        )


class MatchingSubscription:
    """`raw` hands on messages still serialised, so that dropped ones cost no decoding."""

    def __init__(self, node: Node, receive: Callable[[str, Any], None], raw: bool) -> None:
        self._node, self._receive, self._raw = node, receive, raw
        self._subscription = None
        self.publisher: PublisherInfo | None = None

    def follow(self, topics: Sequence[str], kinds: Sequence[str]) -> None:
        """Subscribe to the first of `topics` that has a publisher, if that has changed."""
        publisher = self._find(topics, kinds)
        if publisher == self.publisher:
            return
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self.publisher, self._subscription = publisher, None
        if publisher and not publisher.missing_package:
            # A reliable subscriber loses far fewer large frames, but hears no best-effort camera.
            # A calibration may be sent once and latched; an old frame is of no use.
            profile = qos(publisher.depth, publisher.reliable, publisher.latched and not self._raw)
            kind = message_class(publisher.kind)
            self._subscription = self._node.create_subscription(
                kind,
                publisher.topic,
                partial(self._receive, publisher.kind),
                profile,
                raw=self._raw,
            )
            self._node.get_logger().info(
                f"listening to {publisher.topic} ({profile.reliability.name.lower()})"
            )

    def _find(self, topics: Sequence[str], kinds: Sequence[str]) -> PublisherInfo | None:
        for topic in topics:
            publishers = self._node.get_publishers_info_by_topic(topic)
            for kind in kinds:
                if profiles := [each.qos_profile for each in publishers if each.topic_type == kind]:
                    return PublisherInfo(
                        topic,
                        kind,
                        all(each.reliability == ReliabilityPolicy.RELIABLE for each in profiles),
                        all(
                            each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in profiles
                        ),
                    )
        return None
