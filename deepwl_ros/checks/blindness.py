"""The rule for unknown: one bad frame is forgiven, and a lasting one means stop."""

import math

from deepwl_ros.geometry.clearance import GRACE, LONGEST_GAP


class Blindness:
    """Blind until the first frame that shows the way ahead."""

    def __init__(self) -> None:
        self._seen_at = -math.inf
        self._misses = 0

    def update(self, sees: bool, now: float, has_lasted: bool = False) -> bool:
        """Whether the boat is blind. A fault that `has_lasted` already gets no more time."""
        if sees:
            self._seen_at, self._misses = now, 0
            return False
        self._misses += 1
        forgiven = LONGEST_GAP if self._misses == 1 else GRACE
        if has_lasted or not 0 < now - self._seen_at < forgiven:
            self._seen_at = -math.inf
        return self._seen_at == -math.inf
