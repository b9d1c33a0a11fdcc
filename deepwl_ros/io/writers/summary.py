"""What a run over a recording met, in a few lines."""

import re
from collections import Counter

from deepwl_ros.checks.frozen import FROZEN
from deepwl_ros.pipeline import Result


def cause_of(message: str) -> str:
    """A fault's message without its numbers, which change from frame to frame."""
    return re.sub(r"[-\d.]+", "", message)


class RunSummary:
    def __init__(self) -> None:
        self._views: Counter[str] = Counter()
        self._blind = 0
        # For each cause: how often it came, and its latest wording.
        self._counts: Counter[str] = Counter()
        self._wordings: dict[str, str] = {}

    def add(self, result: Result) -> None:
        if result.waterline is None:
            self._views["undecodable"] += 1
        else:
            self._views["frozen" if result.fault == FROZEN else result.waterline.status.value] += 1
        self._blind += bool(result.blind and result.ranges)
        for message in filter(None, (result.fault, result.warning)):
            cause = cause_of(message)
            self._counts[cause] += 1
            self._wordings[cause] = message

    def __str__(self) -> str:
        lines = [", ".join(f"{count} {view}" for view, count in self._views.items())]
        if self._blind:
            lines.append(f"deepwl: blind for {self._blind} frame(s): the node would send no scan")
        lines += [
            f"deepwl: {count} frame(s): {self._wordings[cause]}"
            for cause, count in self._counts.most_common()
        ]
        return "\n".join(lines)
