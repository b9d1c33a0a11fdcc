from itertools import islice
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import EXISTING, PATH, chosen_settings, settings_options, topic_option

MOST_BYTES_OF_FRAMES = 500_000_000


@click.command()
@click.argument("source", metavar="[INPUT]", type=PATH, required=False)
@click.option(
    "--size", type=(int, int), default=(1440, 1080), help="Frames are resized to this first."
)
@click.option("--runs", type=click.IntRange(1, 100_000), default=100)
@click.option(
    "--baseline/--no-baseline", default=True, help="Time LR-ASPP too. Building it needs torch."
)
@click.option(
    "--peers", is_flag=True, help="Time LR-ASPP in int8, Canny and the exhaustive search too."
)
@click.option(
    "--node",
    "rate",
    type=click.FloatRange(0.1, 240),
    help="Time the ROS node over DDS instead, at this many frames a second.",
)
@click.option("--best-effort", is_flag=True, help="With --node: the camera is not reliable.")
@click.option(
    "--faults", is_flag=True, help="With --node: corrupt frames, change size and time, and restart."
)
@click.option(
    "--profile", type=EXISTING, help="With --node: a Fast DDS profile. Only loopback may be up."
)
@topic_option
@settings_options("detector", "metres", without=("sample_interval",), threads=1)
def bench(
    source: Path | None,
    size: tuple[int, int],
    runs: int,
    baseline: bool,
    peers: bool,
    rate: float | None,
    best_effort: bool,
    faults: bool,
    profile: Path | None,
    topic: str | None,
    **options: Any,
) -> None:
    """Time each stage on INPUT, or on a drawn river, beside LR-ASPP MobileNetV3-Large."""
    from deepwl_ros import Detector
    from deepwl_ros.core.imaging import check_size, resize
    from deepwl_ros.io.readers.reader import read_frames
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.tools.benchmarks.detector import benchmark, timings_table
    from deepwl_ros.tools.scenes.river import river_frames

    if not rate and (best_effort or faults or profile):
        raise click.UsageError("--best-effort, --faults and --profile are for --node.")
    check_size(*size)
    detector = Detector(chosen_settings(options))
    frames = islice(read_frames(source, TopicSelection(topic)) if source else river_frames(4), runs)
    resized = (
        (resize(each.image, size), each.is_still) for each in frames if each.image is not None
    )
    kept = list(islice(resized, MOST_BYTES_OF_FRAMES // (3 * size[0] * size[1])))
    if not kept:
        raise click.UsageError(f"the first {runs} frames of {source} cannot be decoded.")
    images, settings = [image for image, _ in kept], detector.settings
    click.echo(f"{size[0]}x{size[1]}, {settings.threads} thread(s), {runs} runs\n")
    if rate:
        from deepwl_ros.tools.benchmarks.node import Load, benchmark_node

        click.echo(
            benchmark_node(settings, images, Load(runs, rate, not best_effort, faults, profile))
        )
        return
    others = {}
    if baseline or peers:
        from deepwl_ros.training.peers import build_peers

        others = build_peers(settings, everyone=peers)
    click.echo(timings_table(benchmark(detector, images, runs, not kept[0][1], others)))
