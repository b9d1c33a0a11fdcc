"""The node's counts, and what /diagnostics makes of them."""

from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from deepwl_ros.core.result import NOTHING_SEEN, Status, Waterline
from deepwl_ros.io.readers.topics import RAW
from deepwl_ros.node.frame_rate import FrameRateMonitor
from deepwl_ros.node.subscriptions import PublisherInfo

MOST_LOSS = 0.1
LOSS_HINT = (
    "Fast DDS drops large best-effort frames by default; "
    "give the camera driver config/fastdds_large_frames.xml"
)

Verdict = tuple[bytes, str]


@dataclass
class Health:
    frame_rate: FrameRateMonitor = field(default_factory=FrameRateMonitor)
    published: int = 0
    superseded: int = 0  # sampled, but a newer frame came before the detector was free
    bad: int = 0
    frozen: int = 0
    fault: str = ""  # what was wrong with the latest sampled frame, if anything
    latest: Waterline = NOTHING_SEEN
    latency: float = 0.0  # seconds from a frame's arrival to its result

    def verdict(
        self, topic: str, offer: PublisherInfo | None, silence: str, no_metres: str
    ) -> Verdict:
        if offer is None:
            return DiagnosticStatus.ERROR, f"nothing publishes images on {topic}"
        hint = f": {LOSS_HINT}" if offer.kind == RAW and not offer.reliable else ""
        if silence:
            return DiagnosticStatus.ERROR, silence + hint
        if self.fault:
            return DiagnosticStatus.ERROR, self.fault
        if no_metres:
            return DiagnosticStatus.WARN, f"no metres: {no_metres}"
        if self.frame_rate.loss_share > MOST_LOSS:
            return DiagnosticStatus.WARN, f"frames go missing on {offer.topic}{hint}"
        if self.latest.status is Status.UNUSABLE:
            return DiagnosticStatus.WARN, "the view is unusable"
        return DiagnosticStatus.OK, self.latest.status.value

    def values(self, no_metres: str) -> list[KeyValue]:
        frame_rate = self.frame_rate
        values = {
            "input_hz": round(frame_rate.rate, 1),
            "frames_received": frame_rate.received,
            "frames_missing": frame_rate.missing,
            "frames_superseded": self.superseded,
            "bad_frames": self.bad,
            "frozen_frames": self.frozen,
            "time_jumps": frame_rate.time_jumps,
            "camera_silences": frame_rate.silences,
            "results_published": self.published,
            "processing_ms": round(1000 * self.latest.processing_time, 1),
            "latency_ms": round(1000 * self.latency, 1),
            "view": self.latest.status.value,
            "mean_confidence": round(self.latest.confidence, 2),
            "metres": no_metres or "ok",
        }
        return [KeyValue(key=key, value=str(value)) for key, value in values.items()]
