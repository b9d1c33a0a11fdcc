"""Whether results come often enough for an autopilot."""

from collections import deque
from statistics import median

SLOWEST = 2.0  # Hz: Nav2 and ArduPilot wait half a second for a scan
GAPS = 5


class RateCheck:
    def __init__(self) -> None:
        self._last: float | None = None
        self._gaps: deque[float] = deque(maxlen=GAPS)

    def warning(self, now: float) -> str:
        if self._last is not None:
            self._gaps.append(now - self._last)
        self._last = now
        # One long gap is a pause, not a rate.
        if len(self._gaps) < 3 or (gap := median(self._gaps)) <= 1 / SLOWEST:
            return ""
        return (
            f"scans come at {1 / gap:.1f} Hz, and under {SLOWEST:.0f} Hz an autopilot's timeout "
            "stops the boat; raise the camera's rate, or lower sample_interval"
        )
