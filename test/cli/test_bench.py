from support import deepwl


def test_bench_lists_each_stage_beside_the_baseline():
    rows = [line.split("|") for line in deepwl("bench", "--runs", 2).splitlines()[4:]]
    shares = {row[1].strip(): float(row[4]) for row in rows}
    assert list(shares) == [
        "prepare",
        "scout",
        "place",
        "WLdetectNet",
        "link",
        "frame to polylines",
        "LR-ASPP network",
    ]
    assert shares["LR-ASPP network"] == 1


def test_bench_can_time_the_node():
    assert "peak memory" in deepwl("bench", "--node", 5, "--runs", 3, "--size", 320, 240)
