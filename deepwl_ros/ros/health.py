"""The node's counts, and what /diagnostics makes of them."""

import time
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from deepwl_ros.detection.result import Status, Waterline
from deepwl_ros.ros.camera import CameraSubscription
from deepwl_ros.sources.messages import RAW

STALE_AFTER = 2.0  # seconds
LOSS_HINT = (
    "Fast DDS drops large best-effort frames by default; "
    "give the camera driver config/fastdds_large_frames.xml"
)


@dataclass
class Health:
    received: int = 0
    published: int = 0
    superseded: int = 0  # sampled, but a newer frame came before the detector was free
    bad: int = 0
    fault: str = ""  # why the latest sampled frame was bad, if it was
    latest: Waterline | None = None
    latency: float = 0.0  # seconds from a frame's arrival to its result
    heard_at: float = field(default_factory=time.monotonic)

    def status(self, name: str, camera: CameraSubscription) -> DiagnosticStatus:
        level, message = self._verdict(camera)
        values = {
            "frames_received": self.received,
            "results_published": self.published,
            "frames_superseded": self.superseded,
            "bad_frames": self.bad,
            "processing_ms": round(1000 * self.latest.processing_time, 1) if self.latest else 0,
            "latency_ms": round(1000 * self.latency, 1),
        }
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        return DiagnosticStatus(
            level=level, name=name, message=message, hardware_id=camera.topic, values=pairs
        )

    def _verdict(self, camera: CameraSubscription) -> tuple[bytes, str]:
        offer = camera.offer
        if offer is None:
            return DiagnosticStatus.ERROR, f"nothing publishes images on {camera.topic}"
        if time.monotonic() - self.heard_at > STALE_AFTER:
            hint = f": {LOSS_HINT}" if offer.kind == RAW and not offer.reliable else ""
            return DiagnosticStatus.ERROR, f"no frames arrive on {offer.topic}{hint}"
        if self.fault:
            return DiagnosticStatus.ERROR, f"bad frame: {self.fault}"
        if self.latest is None:
            return DiagnosticStatus.WARN, "waiting for the first frame"
        if self.latest.status is Status.UNUSABLE:
            return DiagnosticStatus.WARN, "the view is unusable"
        return DiagnosticStatus.OK, self.latest.status.value
