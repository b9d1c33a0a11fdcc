"""Frames in, results out. ROS callbacks only count and hand over; one worker thread detects."""

import struct
import threading
import time
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image

from deepwl_ros.core.result import NOTHING_SEEN, Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.stream import Stream
from deepwl_ros.io.image_codecs import decode_message
from deepwl_ros.io.readers.frame import NANOSECONDS
from deepwl_ros.io.readers.topics import COMPRESSED, RAW
from deepwl_ros.io.typestore import typestore
from deepwl_ros.io.writers.overlay import draw_overlay
from deepwl_ros.io.writers.ros_messages import TOPIC_TYPES
from deepwl_ros.node.health import Health, Verdict
from deepwl_ros.node.mailbox import Mailbox
from deepwl_ros.node.message_types import MESSAGES, header_at, image_message, message_class
from deepwl_ros.node.metres import MetresPublisher
from deepwl_ros.node.subscriptions import INPUT_TOPIC, MatchingSubscription

BLIND_PERIOD = 0.2  # at least this long between messages that nothing is seen
STALLED_AFTER = 2.0  # seconds on one frame


class DetectionWorker:
    def __init__(self, node: Node, settings: Settings) -> None:
        self._node, self._settings = node, settings
        self.topic: str = node.resolve_topic_name(INPUT_TOPIC)
        self.health, self.active = Health(), False
        self._stream = Stream(Detector(settings), settings.freeze_timeout)
        self._polylines, self._overlays = (
            node.create_publisher(message_class(TOPIC_TYPES[name]), f"~/{name}", 10)
            for name in ("polyline", "overlay")
        )
        self._debug_images = node.create_publisher(Image, "~/debug_image", 1)
        self.metres = MetresPublisher(node, self.topic, settings)
        self._camera = MatchingSubscription(node, self._receive, raw=True)
        self._mailbox: Mailbox[tuple[str, bytes, float]] = Mailbox()
        self._worker = threading.Thread(target=self._work, name="detector")
        self._types = typestore()
        self._publishing = threading.RLock()
        self._busy_since: float | None = None
        self._blind_at, self._frame_id = 0.0, ""

    def configure(self, settings: Settings) -> None:
        """Take new settings whole, or raise InputError and change nothing."""
        changed = settings.of_group("detector") != self._settings.of_group("detector")
        detector = Detector(settings) if changed else self._stream.detector
        self.metres.configure(settings)
        self._settings, self._stream = settings, Stream(detector, settings.freeze_timeout)

    def start(self) -> None:
        self._worker.start()

    def stop(self) -> None:
        self._mailbox.close()
        self._worker.join()

    def stand_down(self) -> None:
        with self._publishing:
            self._publish_blind()
            self.active = False
        self.follow()

    def follow(self) -> None:
        topics = [self.topic, f"{self.topic}/compressed"] if self.active else []
        self._camera.follow(topics, (RAW, COMPRESSED))
        self.metres.follow()

    def watch(self) -> None:
        """While results are overdue, keep saying that nothing is seen."""
        if self.active and self._silence() and time.monotonic() - self._blind_at > BLIND_PERIOD:
            self._publish_blind()
        self.metres.flush()

    def verdict(self) -> Verdict:
        # A boat that uses only pixels is not at fault for having no mounting.
        no_metres = self.metres.missing if self._settings.wants_metres else ""
        return self.health.verdict(self.topic, self._camera.offer, self._silence(), no_metres)

    def _silence(self) -> str:
        now, busy_since = time.monotonic(), self._busy_since
        if self.health.frame_rate.is_overdue(now):
            return f"no frames arrive on {self.topic}"
        if busy_since and now - busy_since > STALLED_AFTER:
            return "the detector has not finished a frame in time"
        return ""

    def _receive(self, kind: str, data: bytes) -> None:
        now, frame_rate = time.monotonic(), self.health.frame_rate
        if frame_rate.received % self._settings.sample_interval == 0:
            self.health.superseded += self._mailbox.put((kind, data, now))
        frame_rate.beat(now, _peek_stamp(data))

    def _work(self) -> None:
        while (frame := self._mailbox.take()) is not None:
            self._busy_since = time.monotonic()
            try:
                self._process(*frame)
            except Exception as error:  # whatever a frame holds, the next one is still served
                health = self.health
                health.bad += 1
                health.fault = "bad frame: " + " ".join(str(error).split())
                self._node.get_logger().warning(
                    f"{health.fault} ({health.bad} so far)", throttle_duration_sec=5.0
                )
                self._publish(NOTHING_SEEN, _peek_stamp(frame[1]))
            self._busy_since = None

    def _process(self, kind: str, data: bytes, arrived: float) -> None:
        # Unlike rclpy's, this leaves the pixels where they are.
        message: Any = self._types.deserialize_cdr(data, kind)
        stamp, self._frame_id = _peek_stamp(data), message.header.frame_id
        image, health = decode_message(message), self.health
        waterline, health.fault = self._stream.detect(image, stamp / NANOSECONDS, arrived)
        self._publish(waterline, stamp)
        health.frozen += bool(health.fault)
        health.published += 1
        health.latency = time.monotonic() - arrived
        if self._debug_images.get_subscription_count():
            self._debug_images.publish(
                image_message(draw_overlay(image, waterline), header_at(stamp, self._frame_id))
            )

    def _publish_blind(self) -> None:
        self._blind_at = time.monotonic()
        self._publish(NOTHING_SEEN, self._node.get_clock().now().nanoseconds)

    def _publish(self, waterline: Waterline, stamp: int) -> None:
        with self._publishing:
            if not self.active:
                return
            self.health.latest, header = waterline, MESSAGES.header(stamp, self._frame_id)
            self._polylines.publish(MESSAGES.polyline(waterline, header))
            self.metres.submit(waterline, stamp, self._frame_id)
            if self._overlays.get_subscription_count():
                self._overlays.publish(MESSAGES.overlay(waterline, header))


def _peek_stamp(data: bytes) -> int:
    """The header follows CDR's four bytes, of which the second gives the byte order."""
    sec, nanosec = struct.unpack_from(
        "<iI" if data[1:2] == b"\1" else ">iI", data[:12].ljust(12, b"\0"), 4
    )
    return int(sec * NANOSECONDS + nanosec % NANOSECONDS)
