"""The camera's rhythm: its rate, the frames that never came, and when the next is overdue."""

from collections import deque
from statistics import median

from deepwl_ros.geometry.clearance import GRACE
from deepwl_ros.io.readers.frame import NANOSECONDS

RECENT = 30  # frames
# One lost frame is no silence: that takes two of the usual gaps, and this for a busy CPU.
SLACK = 0.05
FIRST_GAP = 0.4  # assumed, until there are two frames
TIME_JUMP = 2 * NANOSECONDS


class FrameRateMonitor:
    def __init__(self) -> None:
        self.received = self.missing = self.time_jumps = self.silences = 0
        self._heard_at: float | None = None
        self._stamp: int | None = None
        self._gaps: deque[float] = deque(maxlen=RECENT)
        self._stamp_gaps: deque[int] = deque(maxlen=RECENT)
        self._losses: deque[int] = deque(maxlen=RECENT)
        self._silent = True

    def beat(self, now: float, stamp: int) -> None:
        if self._heard_at is not None:
            self._gaps.append(now - self._heard_at)
        if self._stamp is not None:
            self._count_losses(stamp - self._stamp)
        self.received += 1
        self._heard_at, self._stamp, self._silent = now, stamp, False

    def _count_losses(self, gap: int) -> None:
        if not 0 <= gap < max(TIME_JUMP, 3 * self.period * NANOSECONDS):
            self.time_jumps += 1
        elif gap and not self._silent:
            self._stamp_gaps.append(gap)
            # Losses only lengthen gaps, so a short one shows the camera's own rate.
            usual = sorted(self._stamp_gaps)[len(self._stamp_gaps) // 4]
            self._losses.append(max(0, int(gap / usual + 0.25) - 1))
            self.missing += self._losses[-1]

    @property
    def period(self) -> float:
        return median(self._gaps) if self._gaps else FIRST_GAP

    @property
    def rate(self) -> float:
        return 0.0 if self._silent or not self._gaps else len(self._gaps) / sum(self._gaps)

    @property
    def loss_fraction(self) -> float:
        return sum(self._losses) / (sum(self._losses) + RECENT)

    def excuse(self, seconds: float) -> None:
        """Nobody was listening for this long."""
        if self._heard_at is not None:
            self._heard_at += seconds

    def is_overdue(self, now: float) -> bool:
        longest = max(GRACE, 2 * self.period + SLACK)
        if not self._silent and self._heard_at and now - self._heard_at > longest:
            self._silent = True
            self.silences += 1
        return self._silent
