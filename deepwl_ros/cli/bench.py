from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import EXISTING, PATH, chosen_settings, settings_options, topic_option

BASELINE_NEEDS = ("torch", "torchvision", "onnx")
RATE = click.FloatRange(0.1, 240)


@click.command()
@click.argument("source", metavar="[INPUT]", type=PATH, required=False)
@click.option(
    "--size", type=(int, int), default=(1440, 1080), help="Frames are resized to this first."
)
@click.option(
    "--encoding", default="jpeg", help="What the camera sends, such as h264, yuyv or bgr8; or all."
)
@click.option(
    "--camera-rate", type=RATE, default=30.0, help="Hz. The sample_interval is worked out for it."
)
@click.option("--runs", type=click.IntRange(1, 100_000), default=100)
@click.option(
    "--baseline/--no-baseline",
    default=None,
    help="Time LR-ASPP too. [default: if torch is installed]",
)
@click.option(
    "--peers", is_flag=True, help="Time LR-ASPP in int8, Canny and the exhaustive search too."
)
@click.option(
    "--node",
    "rate",
    type=RATE,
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
    encoding: str,
    camera_rate: float,
    baseline: bool | None,
    peers: bool,
    rate: float | None,
    best_effort: bool,
    faults: bool,
    profile: Path | None,
    topic: str | None,
    **options: Any,
) -> None:
    """Time each stage on INPUT, or on a drawn river, and say what this computer can hold."""
    from deepwl_ros import Detector
    from deepwl_ros.core.imaging import check_size
    from deepwl_ros.io.readers.reader import read_frames
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.writers.tables import table
    from deepwl_ros.tools.benchmarks import cameras
    from deepwl_ros.tools.benchmarks.clip import Clip
    from deepwl_ros.tools.benchmarks.detector import BASELINE, benchmark, timings_table
    from deepwl_ros.tools.benchmarks.encodings import ENCODINGS, check_encoding
    from deepwl_ros.tools.scenes.river import river_frames

    if not rate and (best_effort or faults or profile):
        raise click.UsageError("--best-effort, --faults and --profile are for --node.")
    check_size(*size)
    names = ENCODINGS if encoding == "all" else [encoding.lower()]
    for name in names:
        check_encoding(name, size)
    detector = Detector(chosen_settings(options))
    frames = read_frames(source, TopicSelection(topic)) if source else river_frames(4)
    clip, settings = Clip.of(islice(frames, runs), size), detector.settings
    click.echo(f"{size[0]}x{size[1]}, {settings.threads} thread(s), {runs} runs\n")
    if rate:
        from deepwl_ros.tools.benchmarks.node import Load, benchmark_node

        images = clip.resized(size).images
        loads = (Load(runs, rate, name, not best_effort, faults, profile) for name in names)
        results = {load.encoding: benchmark_node(settings, images, load) for load in loads}
        rows = ([row, *(each[row] for each in results.values())] for row in results[names[0]])
        click.echo(table(["node", *names], rows))
        return
    others = {}
    if peers or (all(map(find_spec, BASELINE_NEEDS)) if baseline is None else baseline):
        from deepwl_ros.training.peers import build_peers

        others = build_peers(settings, everyone=peers)
    click.echo(timings_table(benchmark(detector, clip.resized(size), runs, others)))

    streams = [cameras.Stream(name, size) for name in names]
    timings: dict[cameras.Stream, cameras.Timing] = {}
    # The others wait their turn, as their bags are large.
    groups = [[streams[0], cameras.JPEG_1080P, cameras.JPEG_4K], *([each] for each in streams[1:])]
    for group in groups:
        timings |= cameras.benchmark_streams(settings, clip, group, runs, others.get(BASELINE))
    click.echo(f"\n{cameras.streams_table(timings)}\n\n{cameras.cost_of_4k(timings)}")
    click.echo(cameras.advice(streams[0], timings[streams[0]], camera_rate))
