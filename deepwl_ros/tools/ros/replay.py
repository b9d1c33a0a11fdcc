"""A recording, played as a camera with its calibration and IMU."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from deepwl_ros_msgs.msg import Waterline
from rcl_interfaces.srv import GetParameters
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.readers.frame import Frame, stamp_of
from deepwl_ros.io.readers.topics import CAMERA_INFO, IMU, TRANSFORMS, info_topic
from deepwl_ros.io.typestore import typestore
from deepwl_ros.node.context import ros_context
from deepwl_ros.node.message_types import header_at, image_message, message_class
from deepwl_ros.node.subscriptions import IMU_TOPIC, INPUT_TOPIC, qos
from deepwl_ros.tools.ros.spinning import spin_until

RESULTS_TOPIC = "waterline/polyline"
PATIENCE = 60.0  # seconds for one result
SETTLING = 0.5  # seconds in which the node finds the topics beside the camera
LAST_RESULT = 2.0  # seconds


@dataclass
class Tally:
    sent: int = 0
    expected: int = 0  # the frames that the node samples
    answered: int = 0
    late: float = 0.0  # the most seconds that replay itself fell behind

    def __str__(self) -> str:
        pace = f"; replay fell up to {self.late:.1f} s behind" if self.late > 0.5 else ""
        if not self.expected:
            return f"played {self.sent} frames, with no waterline node to answer{pace}"
        return (
            f"played {self.sent} frames: {self.answered} results for {self.expected} sampled, "
            f"{self.expected - self.answered} dropped{pace}"
        )


class _Player:
    def __init__(self, node: Node, clock: bool) -> None:
        self._node, self.tally = node, Tally()
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        self._spin_until = partial(spin_until, executor)
        self._camera = node.create_publisher(Image, INPUT_TOPIC, 10)
        self._clock = node.create_publisher(Clock, "/clock", 10) if clock else None
        self._topics = {
            CAMERA_INFO: info_topic(node.resolve_topic_name(INPUT_TOPIC)),
            IMU: IMU_TOPIC,
            TRANSFORMS: "/tf_static",
        }
        self._publishers: dict[str, Any] = {}
        self._parameters = node.create_client(GetParameters, "waterline/get_parameters")
        self._unanswered: set[int] = set()
        node.create_subscription(Waterline, RESULTS_TOPIC, self._hear, 100)

    def _hear(self, result: Waterline) -> None:
        if stamp_of(result.header) in self._unanswered:
            self._unanswered.remove(stamp_of(result.header))
            self.tally.answered += 1

    def _publisher(self, kind: str) -> Any:
        """None for a type that this ROS lacks, which its node could not hear either."""
        if kind not in self._publishers:
            profile = qos(200, reliable=True, latched=kind != IMU)
            try:
                message_type = message_class(kind)
            except ImportError:
                self._node.get_logger().warning(f"this ROS lacks {kind}, so that is not played")
                self._publishers[kind] = None
                return None
            self._publishers[kind] = self._node.create_publisher(
                message_type, self._topics[kind], profile
            )
        return self._publishers[kind]

    def _sample_interval(self) -> int | None:
        """The node's own, or None if the camera's subscriber is something else."""
        if not self._spin_until(self._parameters.service_is_ready, 4 * SETTLING):
            return None
        answer = self._parameters.call_async(GetParameters.Request(names=["sample_interval"]))
        if not self._spin_until(answer.done, PATIENCE):
            return None
        return int(
            answer.result().values[0].integer_value or answer.result().values[0].double_value
        )

    def play(self, frames: Iterable[Frame], wait: bool) -> None:
        source, tally = iter(frames), self.tally
        first = next(source)
        for kind, _, _ in first.sensor_messages:
            self._publisher(kind)
        self._spin_until(self._camera.get_subscription_count, float("inf"))
        interval = self._sample_interval()
        if wait and interval is None:
            raise InputError("no waterline node answers, so there is no result to wait for")
        self._spin_until(lambda: False, SETTLING)
        offset = time.monotonic() - first.time
        for frame in chain([first], source):
            for kind, message, _ in frame.sensor_messages:
                if publisher := self._publisher(kind):
                    publisher.publish(bytes(typestore().serialize_cdr(message, kind)))
            if not wait:
                self._spin_until(lambda: False, frame.time + offset - time.monotonic())
                tally.late = max(tally.late, time.monotonic() - frame.time - offset)
            sampled = interval and tally.sent % interval == 0
            if sampled:
                tally.expected += 1
                self._unanswered.add(frame.stamp_or_time_ns)
            self._send(frame)
            if wait and not sampled:
                # This frame gets no result, but an answer shows that the node has caught up.
                self._sample_interval()
            if wait and not self._spin_until(lambda: not self._unanswered, PATIENCE):
                raise InputError(f"the node gave no result for frame {frame.name}")
        if interval:
            self._spin_until(lambda: not self._unanswered, LAST_RESULT)
        else:
            self._camera.wait_for_all_acked(Duration(seconds=LAST_RESULT))

    def _send(self, frame: Frame) -> None:
        header = header_at(frame.stamp_or_time_ns, frame.frame_id)
        if self._clock:
            self._clock.publish(Clock(clock=header.stamp))
        # A bad frame goes as an empty one, so that the node counts and samples as it did.
        image = Image(header=header) if frame.image is None else image_message(frame.image, header)
        self._camera.publish(image)
        self.tally.sent += 1


def replay_frames(
    frames: Iterable[Frame], wait: bool, clock: bool, ros_arguments: list[str]
) -> Tally:
    with ros_context(ros_arguments) as context:
        node = Node("waterline_replay", context=context)
        player = _Player(node, clock)
        # Ctrl-C is a usual way to end it, and ros2 launch logs any other status as an error.
        with suppress(KeyboardInterrupt):
            player.play(frames, wait)
        node.destroy_node()
    return player.tally
