"""A recording, played as a camera."""

import time
from collections.abc import Iterable

from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import Image

from deepwl_ros.ros.camera import INPUT_TOPIC
from deepwl_ros.ros.context import ros_context
from deepwl_ros.ros.messages import frame_header, image_message
from deepwl_ros.sources.frame import Frame


def replay_frames(frames: Iterable[Frame], ros_arguments: list[str]) -> None:
    with ros_context(ros_arguments) as context:
        node = Node("waterline_replay", context=context)
        camera = node.create_publisher(Image, INPUT_TOPIC, 10)
        offset = None
        for frame in frames:
            if frame.image is None:
                node.get_logger().warning(
                    f"skipped a bad frame: {frame.fault}", throttle_duration_sec=5.0
                )
                continue
            if offset is None:
                while not camera.get_subscription_count():
                    time.sleep(0.05)
                offset = time.monotonic() - frame.time
            time.sleep(max(0.0, frame.time + offset - time.monotonic()))
            camera.publish(image_message(frame.image, frame_header(frame)))
        camera.wait_for_all_acked(Duration(seconds=5))
        node.destroy_node()
