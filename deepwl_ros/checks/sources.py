"""Whether two sensors share one topic."""

from collections import deque

# A sensor that is renamed switches once, and one stray message switches twice.
SWITCHES = 3
WITHIN = 1.5  # seconds


class SourceCheck:
    def __init__(self, sensors: str) -> None:
        self._sensors = sensors
        self._name: str | None = None
        self._switches: deque[tuple[float, str]] = deque(maxlen=SWITCHES)

    def add(self, name: str, now: float) -> None:
        if self._name is not None and name != self._name:
            self._switches.append((now, self._name))
        self._name = name

    def fault(self, now: float) -> str:
        left = [name for time, name in self._switches if abs(now - time) < WITHIN]
        names = sorted({*left, self._name or ""})
        if len(left) < SWITCHES or len(names) > SWITCHES:
            return ""
        return (
            f"{len(names)} {self._sensors} share one topic: {' and '.join(names)}; "
            "give each its own topic"
        )
