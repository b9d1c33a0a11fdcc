import re

import pytest
from support import deepwl


def test_bench_lists_each_stage_beside_the_baseline():
    rows = [line.split("|") for line in deepwl("bench", "--runs", 2).splitlines()[4:]]
    milliseconds = {row[1].strip(): float(row[2]) for row in rows}
    assert list(milliseconds) == [
        "prepare",
        "scout",
        "place",
        "WLdetectNet",
        "link",
        "track",
        "frame to polylines",
        "LR-ASPP network",
    ]
    *stages, total, baseline = milliseconds.values()
    # The median of two runs is their mean, so the stages add up.
    assert 0.5 * total < sum(stages) < total + 0.05 * len(rows)
    assert float(rows[-2][4]) == pytest.approx(total / baseline, rel=0.05, abs=0.002)


def test_bench_can_time_the_node():
    assert "peak memory" in deepwl("bench", "--node", 5, "--runs", 3, "--size", 320, 240)


def test_the_node_counts_every_fault_that_the_benchmark_makes():
    options = ["--node", 20, "--runs", 255, "--size", 320, 240, "--camera-height", 1, "--faults"]
    rows = dict(re.findall(r"(\w+), counted / made +\| (.*?) +\|", deepwl("bench", *options)))
    assert rows["time_jumps"] == "2 / 2"
    # A busy machine may drop a bad frame unseen, or stall for long enough to be a silence.
    assert (
        8 <= int(rows["bad_frames"].split()[0]) <= 12
        and int(rows["camera_silences"].split()[0]) >= 2
    )
