"""Whether results come often enough for an autopilot."""

from collections import deque
from statistics import median

SLOWEST = 2.0  # Hz: Nav2 and ArduPilot wait half a second for a scan
GAPS = 5
DROPOUT = 3  # usual gaps
DROPPED_OUT = "no frame came for"


class RateCheck:
    def __init__(self) -> None:
        self._last: float | None = None
        self._gaps: deque[float] = deque(maxlen=GAPS)

    def warning(self, now: float | None) -> str:
        """`now` is None outside a sequence, as when the node itself says that no frames come."""
        last, self._last = self._last, now
        if last is None or now is None:
            return ""
        self._gaps.append(gap := now - last)
        if len(self._gaps) < 3:
            return ""
        if (usual := median(self._gaps)) > 1 / SLOWEST:
            return (
                f"scans come at {1 / usual:.1f} Hz, and under {SLOWEST:.0f} Hz an autopilot's "
                "timeout stops the boat; raise the camera's rate, or lower sample_interval"
            )
        if gap > max(1 / SLOWEST, DROPOUT * usual):
            return (
                f"{DROPPED_OUT} {gap:.1f} s, which is long enough to stop the boat; "
                "check the camera's cable and driver, and the CPU's load"
            )
        return ""
