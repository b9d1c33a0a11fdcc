"""Each stage's time, beside LR-ASPP's network time."""

import time
from collections import defaultdict
from itertools import cycle, islice

import numpy as np

from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.imaging import Array
from deepwl_ros.detection.model import open_session
from deepwl_ros.outputs.tables import table

WARM_UP_RUNS = 3
TOTAL, BASELINE = "frame to polylines", "LR-ASPP network"


def benchmark(
    detector: Detector,
    images: list[Array],
    runs: int,
    baseline: tuple[bytes, dict[str, Array]] | None,
) -> dict[str, list[float]]:
    """Seconds for each run. The two alternate, so that heat and other load strike both."""
    session = open_session(baseline[0], detector.settings) if baseline else None
    stages: dict[str, list[float]] = defaultdict(list)
    wholes: dict[str, list[float]] = defaultdict(list)
    for run, image in enumerate(islice(cycle(images), WARM_UP_RUNS + runs)):
        if run == WARM_UP_RUNS:
            stages.clear()
            wholes.clear()
        start = time.perf_counter()
        waterline = detector.detect(image)
        middle = time.perf_counter()
        wholes[TOTAL].append(middle - start)
        if session and baseline:
            session.run(None, baseline[1])
            wholes[BASELINE].append(time.perf_counter() - middle)
        for stage, seconds in waterline.timings.items():
            stages[stage].append(seconds)
    return {**stages, **wholes}


def timings_table(timings: dict[str, list[float]]) -> str:
    baseline = np.median(timings.get(BASELINE, np.nan))
    return table(
        ["stage", "median ms", "95% ms", "of LR-ASPP"],
        (
            [
                stage,
                *(f"{1000 * each:.1f}" for each in np.percentile(seconds, [50, 95])),
                float(np.median(seconds) / baseline),
            ]
            for stage, seconds in timings.items()
        ),
    )
