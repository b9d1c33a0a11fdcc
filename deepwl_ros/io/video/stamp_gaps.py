"""The lost packets that a stream's own numbers can hide."""

from collections import deque
from statistics import median

RECENT = 30  # frames
LONG_GAP = 12  # frames: the numbers may come round again after 16


class StampGaps:
    """A short gap alone is no loss: cameras drop frames before they encode them."""

    def __init__(self) -> None:
        self._gaps: deque[int] = deque(maxlen=RECENT)
        self._last: int | None = None
        self._since_key = self._key_interval = 0  # frames

    def restart(self) -> None:
        self._last = None

    def hides_loss(self, stamp: int, is_key: bool) -> bool:
        """Give it each decoded frame, in order."""
        gap, self._last = 0 if self._last is None else stamp - self._last, stamp
        usual = median(self._gaps) if self._gaps else 0
        self._gaps.extend([gap] * (gap > 0))
        self._since_key += 1
        if is_key:
            self._since_key, self._key_interval = 0, max(self._key_interval, self._since_key)
            return False
        missing = round(gap / usual) - 1 if usual else 0
        # The numbers start again at a key frame, so after a lost one they may fit by chance.
        key_was_due = 1 < self._key_interval < self._since_key + missing
        return missing >= LONG_GAP or (missing > 0 and key_was_due)
