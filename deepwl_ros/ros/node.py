"""The waterline node. ROS callbacks only count and hand over; one worker thread detects."""

import threading
import time

from deepwl_ros_msgs.msg import Waterline
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image

from deepwl_ros.detection.detector import Detector
from deepwl_ros.outputs.overlay import draw_overlay
from deepwl_ros.ros.camera import CameraSubscription
from deepwl_ros.ros.health import Health
from deepwl_ros.ros.mailbox import Mailbox
from deepwl_ros.ros.messages import image_message, waterline_message
from deepwl_ros.ros.parameters import declare_settings
from deepwl_ros.sources.messages import decode_message


class WaterlineNode:
    def __init__(self, context: Context, arguments: list[str]) -> None:
        self._node = node = Node(
            "waterline", context=context, automatically_declare_parameters_from_overrides=True
        )
        self._detector = Detector(declare_settings(node, arguments))
        self._polylines = node.create_publisher(Waterline, "~/polyline", 10)
        self._debug_images = node.create_publisher(Image, "~/debug_image", 1)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._health = Health()
        self._mailbox: Mailbox[tuple[type, bytes, float]] = Mailbox()
        self._camera = CameraSubscription(node, self._receive)
        # These must go on when simulated time stands still.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(0.2, self._camera.follow, clock=steady)
        node.create_timer(1.0, self._report, clock=steady)

    def run(self, stop: threading.Event) -> None:
        self._node.get_logger().info(
            f"waiting for {self._camera.topic} with {self._detector.settings}"
        )
        executor = SingleThreadedExecutor(context=self._node.context)
        executor.add_node(self._node)
        worker = threading.Thread(target=self._work, name="detector")
        worker.start()
        try:
            while not stop.is_set():
                executor.spin_once()
        finally:
            self._mailbox.close()
            worker.join()
            executor.shutdown()
            self._node.destroy_node()

    def _receive(self, kind: type, data: bytes) -> None:
        health = self._health
        health.heard_at = time.monotonic()
        if health.received % self._detector.settings.sample_interval == 0:
            health.superseded += self._mailbox.put((kind, data, health.heard_at))
        health.received += 1

    def _work(self) -> None:
        while (frame := self._mailbox.take()) is not None:
            try:
                self._process(*frame)
            except Exception as error:  # whatever a frame holds, the next one is still served
                self._health.bad += 1
                self._health.fault = " ".join(str(error).split())
                self._node.get_logger().warning(
                    f"skipped a bad frame ({self._health.bad} so far): {self._health.fault}",
                    throttle_duration_sec=5.0,
                )

    def _process(self, kind: type, data: bytes, arrived: float) -> None:
        message = deserialize_message(data, kind)
        image = decode_message(message)
        waterline = self._detector.detect(image)
        self._polylines.publish(waterline_message(waterline, message.header))
        health = self._health
        health.published += 1
        health.latest, health.fault, health.latency = waterline, "", time.monotonic() - arrived
        if self._debug_images.get_subscription_count():
            self._debug_images.publish(
                image_message(draw_overlay(image, waterline), message.header)
            )

    def _report(self) -> None:
        report = DiagnosticArray(
            status=[self._health.status(self._node.get_fully_qualified_name(), self._camera)]
        )
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)
