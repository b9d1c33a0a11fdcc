"""A live camera's frames through the Pipeline.

All of this runs on the executor's thread, so it needs no lock. Only the worker runs beside it.
"""

import struct
import time
from collections import deque
from dataclasses import dataclass

from rclpy.node import Node

from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.readers.camera_stream import CameraFrame, CameraStream
from deepwl_ros.io.readers.frame import NANOSECONDS
from deepwl_ros.io.readers.topics import CAMERAS, TRANSPORTS
from deepwl_ros.io.typestore import deserialize
from deepwl_ros.node.frame_rate import FrameRateMonitor
from deepwl_ros.node.health import Health
from deepwl_ros.node.message_types import header_at
from deepwl_ros.node.outputs import Outputs
from deepwl_ros.node.sensors import OptionalTransforms, SensorSubscriptions
from deepwl_ros.node.subscriptions import INPUT_TOPIC, MatchingSubscription
from deepwl_ros.node.worker import Detected, DetectionWorker, RawFrame
from deepwl_ros.pipeline import Detection, Pipeline

IMU_WAIT = 0.2  # seconds, for the IMU's sample that follows a frame
REMINDER_PERIOD = 0.2  # at least this long between messages that no frame has come
# Seconds on one frame. A boat that steers by the metres cannot wait as long.
STALLED_AFTER, STALLED_WITH_METRES = 2.0, 0.8


@dataclass(frozen=True)
class _Waiting:
    detected: Detected
    deadline: float


class LivePipeline:
    def __init__(self, node: Node, settings: Settings) -> None:
        self._node = node
        self.topic: str = node.resolve_topic_name(INPUT_TOPIC)
        self._transforms = OptionalTransforms(node)
        self._transforms.prepare(settings)
        self._pipeline = Pipeline(settings, transforms=self._transforms)
        self._outputs = Outputs(node)
        self._camera = MatchingSubscription(node, self._receive, raw=True)
        self._stream = CameraStream(deserialize)
        self._sensors = SensorSubscriptions(node, self._pipeline, self.topic, self._measure_ready)
        self._frame_rate = FrameRateMonitor()
        self._health = Health(node, self.topic, self._frame_rate)
        wake = node.create_guard_condition(self._collect)
        self._worker = DetectionWorker(self._pipeline, wake.trigger)
        self._waiting: deque[_Waiting] = deque()
        self._active = False
        self._reminded_at, self._frame_id = 0.0, ""

    def configure(self, settings: Settings) -> None:
        """Take new settings whole, or raise InputError and change nothing."""
        start = time.monotonic()
        try:
            self._transforms.prepare(settings)
            self._pipeline.configure(settings)
            self._sensors.follow(settings)
        finally:
            # No frame is heard while a model loads, and that is not the camera's fault.
            self._frame_rate.excuse(time.monotonic() - start)

    def start(self) -> None:
        self._worker.start()

    def stop(self) -> None:
        self._worker.stop()
        self._collect()
        self.deactivate()

    def activate(self) -> None:
        self._active = True
        self.follow()

    def deactivate(self) -> None:
        if self._active:
            self._say_no_frame("the node is not active")
        self._active = False
        self.follow()

    def follow(self) -> None:
        """Fit the subscriptions to the publishers that there are now."""
        topics = [self.topic + transport for transport in TRANSPORTS] if self._active else []
        self._camera.follow(topics, CAMERAS)
        self._sensors.follow(self._pipeline.settings)

    def watch(self) -> None:
        """Do what is due although nothing has arrived."""
        cause = self._silence() if self._active else ""
        if cause and time.monotonic() - self._reminded_at > REMINDER_PERIOD:
            self._say_no_frame(cause)
        self._measure_ready()
        self._report()

    def _receive(self, kind: str, data: bytes) -> None:
        # Video is decoded here, because the worker drops frames that later ones are built on.
        now = time.monotonic()
        for frame in self._stream.add(kind, data):
            self._submit(
                frame, _peek_stamp(data) if frame.stamp_ns is None else frame.stamp_ns, now
            )

    def _submit(self, frame: CameraFrame, stamp_ns: int, now: float) -> None:
        self._frame_rate.beat(now, stamp_ns)
        # Simulated time is 0 until the first message on /clock.
        clock_ns = self._node.get_clock().now().nanoseconds
        age = (clock_ns - stamp_ns) / NANOSECONDS if clock_ns else None
        info = FrameInfo(stamp_ns / NANOSECONDS, now, age, frame.frame_id)
        if self._pipeline.admit(info) and self._worker.submit(
            RawFrame(frame.decode, stamp_ns, info)
        ):
            self._health.count_superseded()

    def _collect(self) -> None:
        for detected in self._worker.collect():
            if self._active:
                self._publish(detected)

    def _publish(self, detected: Detected) -> None:
        detection = detected.detection
        self._frame_id = detection.frame.frame_id
        header = header_at(detected.stamp_ns, self._frame_id)
        self._outputs.publish_pixels(detection.waterline, header)
        self._health.count(detection)
        self._waiting.append(_Waiting(detected, time.monotonic() + IMU_WAIT))
        self._measure_ready()

    def _measure_ready(self) -> None:
        """Metres wait here for the IMU, so that neither the detector nor the polyline does."""
        while self._waiting:
            first = self._waiting[0]
            in_time = time.monotonic() < first.deadline
            if in_time and self._pipeline.awaits_imu(first.detected.detection):
                return
            self._measure(self._waiting.popleft().detected)

    def _measure(self, detected: Detected) -> None:
        detection, stamp_ns = detected.detection, detected.stamp_ns
        result = self._pipeline.measure(detection)
        self._outputs.publish_metres(result, stamp_ns, self._pipeline.settings.metres_frame)
        self._health.add(result)
        self._report()
        if detected.picture:
            header = header_at(stamp_ns, detection.frame.frame_id)
            self._outputs.publish_debug_image(detected.picture, result, self._pipeline, header)

    def _say_no_frame(self, cause: str) -> None:
        while self._waiting:
            self._measure(self._waiting.popleft().detected)
        self._reminded_at, stamp_ns = time.monotonic(), self._node.get_clock().now().nanoseconds
        self._outputs.publish_pixels(None, header_at(stamp_ns, self._frame_id))
        frame = FrameInfo(None, self._reminded_at)
        self._measure(Detected(stamp_ns, Detection(frame, fault=cause, has_lasted=True)))

    def _silence(self) -> str:
        publisher, settings = self._camera.publisher, self._pipeline.settings
        if self._frame_rate.is_overdue(time.monotonic()):
            if publisher is None:
                return f"nothing publishes images on {self.topic}; start the camera, or remap it"
            if package := publisher.missing_package:
                return f"cannot read {publisher.topic}; install the package {package}"
            return f"no frames arrive on {self.topic}; {publisher.loss_hint or 'check the camera'}"
        if self._worker.busy_for() > (
            STALLED_WITH_METRES if settings.wants_metres else STALLED_AFTER
        ):
            return "the detector has not finished a frame in time; free the CPU, or raise stride"
        return ""

    def _report(self) -> None:
        self._health.report(self._active, self._camera.publisher)


def _peek_stamp(data: bytes) -> int:
    """The header follows CDR's four bytes, of which the second gives the byte order."""
    sec, nanosec = struct.unpack_from(
        "<iI" if data[1:2] == b"\1" else ">iI", data[:12].ljust(12, b"\0"), 4
    )
    return int(sec * NANOSECONDS + nanosec % NANOSECONDS)
