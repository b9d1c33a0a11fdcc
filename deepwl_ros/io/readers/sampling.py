"""Which frames of a recording are read, and how large. The others cost as little as they can."""

import math
from collections.abc import Container

from deepwl_ros.core.reduced import WorkingSize, full_size


class Sampling:
    def __init__(
        self, wanted: Container[int], spacing: float = 0.0, working: WorkingSize = full_size
    ) -> None:
        self._wanted, self._spacing, self.working = wanted, spacing, working
        self._taken_at = -math.inf

    def takes(self, index: int, time: float | None) -> bool:
        """Ask once for each frame, in order."""
        if index not in self._wanted:
            return False
        if time is not None:
            if 0 < time - self._taken_at < self._spacing:
                return False
            self._taken_at = time
        return True
