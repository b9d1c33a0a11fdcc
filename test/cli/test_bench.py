import re
import subprocess
import sys

import pytest
from support import deepwl, refusal

from deepwl_ros.tools.benchmarks.cameras import Stream, Timing, advice
from deepwl_ros.tools.benchmarks.encodings import ENCODINGS


def rows_of(table):
    return [line.split("|") for line in table.splitlines()[2:]]


def test_bench_lists_each_stage_beside_the_baseline():
    _, stages, cameras, sentences = deepwl("bench", "--runs", 2).split("\n\n")
    rows = rows_of(stages)
    milliseconds = {row[1].strip(): float(row[2]) for row in rows}
    assert list(milliseconds) == [
        "prepare",
        "scout",
        "track",
        "place",
        "WLdetectNet",
        "link",
        "frame to polylines",
        "LR-ASPP network",
    ]
    *stages, total, baseline = milliseconds.values()
    # The median of two runs is their mean, so the stages add up.
    assert 0.5 * total < sum(stages) < total + 0.05 * len(rows)
    assert float(rows[-2][5]) == pytest.approx(total / baseline, rel=0.05, abs=0.002)
    _, full_hd, four_k = (float(row[4]) for row in rows_of(cameras))
    assert float(sentences.split()[4]) == pytest.approx(four_k / full_hd, abs=0.02)


def test_bench_times_every_encoding_with_no_torch():
    program = "import sys; sys.modules['torch'] = None; import deepwl_ros.cli.main as m; m.main()"
    options = ["bench", "--encoding", "all", "--runs", "1", "--size", "320", "240"]
    output = subprocess.check_output([sys.executable, "-c", program, *options], text=True)
    *_, cameras, sentences = output.split("\n\n")
    assert {row[1].split()[1] for row in rows_of(cameras)} == set(ENCODINGS)
    assert "LR-ASPP network" not in output and "set sample_interval" in sentences


@pytest.mark.parametrize(
    ("encoding", "reading", "whole", "words"),
    [
        ("jpeg", 0.005, 0.02, "sample_interval: 1. It gives 30.0 scans"),
        ("jpeg", 0.02, 0.1, "sample_interval: 4. It gives 7.5 scans"),
        ("h264", 0.02, 0.1, "sample_interval: 12. It gives 2.5 scans"),
        ("h264", 0.04, 0.1, "cannot decode 30 a second"),
        ("jpeg", 0.02, 0.5, "too few for an autopilot"),
    ],
)
def test_the_advice_leaves_room_and_counts_the_decoding_of_video(encoding, reading, whole, words):
    timing = Timing(100, [reading], [whole * 0.999])
    assert words in advice(Stream(encoding, (640, 480)), timing, 30)


@pytest.mark.parametrize(
    ("options", "words"), [(["depth"], "use one such as"), (["nv12", "--size", 321, 240], "even")]
)
def test_an_encoding_that_cannot_be_sent_is_refused(options, words):
    assert words in refusal("deepwl", "bench", "--encoding", *options)


def test_bench_can_time_the_node():
    options = ["--node", 5, "--runs", 3, "--size", 320, 240, "--encoding", "h264"]
    assert "peak memory" in deepwl("bench", *options)


def test_the_node_counts_every_fault_that_the_benchmark_makes():
    options = ["--node", 20, "--runs", 255, "--size", 320, 240, "--camera-height", 1, "--faults"]
    rows = dict(re.findall(r"(\w+), counted / made +\| (.*?) +\|", deepwl("bench", *options)))
    assert rows["time_jumps"] == "2 / 2"
    # A busy machine may drop bad frames unseen, or stall for long enough to be a silence.
    assert (
        1 <= int(rows["bad_frames"].split()[0]) <= 12
        and int(rows["camera_silences"].split()[0]) >= 2
    )
