"""Each stage's time, beside that of other ways to find a waterline."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.writers.tables import table
from deepwl_ros.tools.benchmarks.clip import Clip

WARM_UP_RUNS = 3
TOTAL, BASELINE = "frame to polylines", "LR-ASPP network"

Peer = Callable[[Array], object]


def benchmark(
    detector: Detector, clip: Clip, runs: int, peers: Mapping[str, Peer]
) -> dict[str, list[float]]:
    """Seconds for each run. All take turns, so that heat and other load strike them alike."""
    stages: dict[str, list[float]] = defaultdict(list)
    wholes: dict[str, list[float]] = defaultdict(list)
    images = clip.looped()
    for run in range(WARM_UP_RUNS + runs):
        if run == WARM_UP_RUNS:
            stages.clear()
            wholes.clear()
        image, start = images[run % len(images)], time.perf_counter()
        waterline = detector.detect(image, run * clip.period if clip.is_moving else None)
        wholes[TOTAL].append(time.perf_counter() - start)
        for name, peer in peers.items():
            start = time.perf_counter()
            peer(image)
            wholes[name].append(time.perf_counter() - start)
        for stage, seconds in waterline.timings.items():
            stages[stage].append(seconds)
    return {**stages, **wholes}


def timings_table(timings: dict[str, list[float]]) -> str:
    baseline = np.median(timings.get(BASELINE, np.nan))
    return table(
        ["stage", "median ms", "95% ms", "99% over median", "of LR-ASPP"],
        (
            [
                stage,
                *(f"{1000 * each:.1f}" for each in np.percentile(seconds, [50, 95])),
                f"{np.percentile(seconds, 99) / np.median(seconds):.2f}",
                float(np.median(seconds) / baseline),
            ]
            for stage, seconds in timings.items()
        ),
    )
