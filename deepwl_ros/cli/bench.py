from itertools import islice
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import PATH, settings_options, topic_option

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
    "--node",
    "rate",
    type=click.FloatRange(0.1, 240),
    help="Time the ROS node over DDS instead, at this many frames a second.",
)
@topic_option
@settings_options("sample_interval", threads=1)
def bench(
    source: Path | None,
    size: tuple[int, int],
    runs: int,
    baseline: bool,
    rate: float | None,
    topic: str | None,
    **settings: Any,
) -> None:
    """Time each stage on INPUT, or on a drawn river, beside LR-ASPP MobileNetV3-Large."""
    from deepwl_ros import Detector
    from deepwl_ros.detection.imaging import check_size, resize
    from deepwl_ros.evaluation.benchmark import benchmark, timings_table
    from deepwl_ros.sources.reader import read_frames
    from deepwl_ros.sources.river import river_frames

    check_size(*size)
    detector = Detector(**settings)
    frames = islice(read_frames(source, topic) if source else river_frames(4), runs)
    resized = (resize(frame.image, size) for frame in frames if frame.image is not None)
    images = list(islice(resized, MOST_BYTES_OF_FRAMES // (3 * size[0] * size[1])))
    if not images:
        raise click.UsageError(f"the first {runs} frames of {source} cannot be decoded.")
    click.echo("{}x{}, {threads} thread(s), {} runs\n".format(*size, runs, **settings))
    if rate:
        from deepwl_ros.ros.benchmark import benchmark_node

        click.echo(benchmark_node(detector.settings, images, runs, rate))
    elif baseline:
        from deepwl_ros.training.lraspp import export_lraspp

        click.echo(timings_table(benchmark(detector, images, runs, export_lraspp())))
    else:
        click.echo(timings_table(benchmark(detector, images, runs, None)))
