"""The node's counts, and what /diagnostics makes of them."""

import time
from collections import Counter
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from deepwl_ros.core.result import Status
from deepwl_ros.node.frame_rate import FrameRateMonitor
from deepwl_ros.node.subscriptions import PublisherInfo
from deepwl_ros.pipeline import Detection, Result

MOST_LOSS = 0.1
REPORT_PERIOD = 0.85  # seconds: with the wait for the node's next tick, once a second
NO_MOUNTING = "the mounting is not given; set camera_height, or mounting: tf"


class Verdict(NamedTuple):
    level: bytes
    message: str


class Health:
    def __init__(self, node: Node, topic: str, frame_rate: FrameRateMonitor) -> None:
        self._node, self._topic, self._frame_rate = node, topic, frame_rate
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._counts: Counter[str] = Counter()
        self._result = Result(None, blind=True, fault=f"no frames arrive on {topic} yet")
        self._latency = 0.0  # seconds from a frame's arrival to its polyline
        self._reported_at, self._reported_level = 0.0, DiagnosticStatus.OK

    def count_superseded(self) -> None:
        self._counts["superseded"] += 1

    def count(self, detection: Detection) -> None:
        if detection.waterline is None:
            self._counts["bad"] += 1
            self._node.get_logger().warning(
                f"{detection.fault} ({self._counts['bad']} so far)", throttle_duration_sec=5.0
            )
            return
        self._counts.update(published=1, frozen=bool(detection.fault))
        self._latency = time.monotonic() - detection.frame.arrival

    def add(self, result: Result) -> None:
        self._result = result

    def report(self, active: bool, publisher: PublisherInfo | None) -> None:
        """Publish if the level has changed, or if it is time."""
        now, verdict = time.monotonic(), self._verdict(active, publisher)
        if verdict.level == self._reported_level and now - self._reported_at < REPORT_PERIOD:
            return
        self._reported_at, self._reported_level = now, verdict.level
        status = DiagnosticStatus(
            level=verdict.level,
            name=self._node.get_fully_qualified_name(),
            message=verdict.message,
            hardware_id=self._topic,
            values=self._values(),
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _verdict(self, active: bool, publisher: PublisherInfo | None) -> Verdict:
        result = self._result
        if not active:
            return Verdict(DiagnosticStatus.WARN, "the node is not active")
        if result.blind or result.blocked:
            return Verdict(DiagnosticStatus.ERROR, result.fault)
        if result.fault or result.warning:
            return Verdict(DiagnosticStatus.WARN, result.fault or result.warning)
        if publisher and self._frame_rate.loss_fraction > MOST_LOSS:
            cure = publisher.loss_hint or "check the network and the CPU's load"
            return Verdict(DiagnosticStatus.WARN, f"frames go missing on {publisher.topic}; {cure}")
        if self._view is Status.UNUSABLE:
            return Verdict(DiagnosticStatus.WARN, "the view is unusable")
        return Verdict(DiagnosticStatus.OK, self._view.value)

    @property
    def _view(self) -> Status:
        return self._result.waterline.status if self._result.waterline else Status.UNUSABLE

    def _values(self) -> list[KeyValue]:
        frame_rate, counts, result = self._frame_rate, self._counts, self._result
        waterline = result.waterline
        values = {
            "input_hz": round(frame_rate.rate, 1),
            "frames_received": frame_rate.received,
            "frames_missing": frame_rate.missing,
            "frames_superseded": counts["superseded"],
            "bad_frames": counts["bad"],
            "frozen_frames": int(counts["frozen"]),
            "time_jumps": frame_rate.time_jumps,
            "camera_silences": frame_rate.silences,
            "results_published": counts["published"],
            "processing_ms": round(1000 * waterline.processing_time, 1) if waterline else 0.0,
            "latency_ms": round(1000 * self._latency, 1),
            "view": self._view.value,
            "mean_confidence": round(waterline.confidence, 2) if waterline else 0.0,
            "metres": (result.fault or "ok") if result.ranges else NO_MOUNTING,
            "blind": str(result.blind).lower(),
        }
        return [KeyValue(key=key, value=str(value)) for key, value in values.items()]
