import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import PATH, chosen_settings, imu_option, settings_options, topic_option
from deepwl_ros.io.files import refuse_overwriting


@click.command()
@click.argument("source", metavar="INPUT", type=PATH)
@click.option(
    "--output", "-o", type=PATH, help="A .jsonl file or an .mcap bag. [default: standard output]"
)
@click.option(
    "--overlay", type=PATH, help="A .png or .jpg for one frame, or an .mp4 for any number."
)
@topic_option
@imu_option
@settings_options("detector", "stream", "metres")
def detect(
    source: Path,
    output: Path | None,
    overlay: Path | None,
    topic: str | None,
    imu_topic: str | None,
    **options: Any,
) -> None:
    """Find the waterline in INPUT: a picture, a folder, a video or a bag."""
    from tqdm import tqdm

    from deepwl_ros import Detector
    from deepwl_ros.io.detected import FrameDetector, read_ahead
    from deepwl_ros.io.readers.reader import is_bag, read_frames, sampled
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.recorded import RecordedRangefinder
    from deepwl_ros.io.writers.overlay import draw_overlay
    from deepwl_ros.io.writers.recording import recording
    from deepwl_ros.io.writers.results import results_writer

    settings = chosen_settings(options)
    refuse_overwriting(source, output, overlay)
    metres = settings.wants_metres and is_bag(source)
    if settings.wants_metres and not metres and source.exists():
        click.echo(f"deepwl: no metres: {source} is not a bag, so it has no CameraInfo", err=True)
    choice = TopicSelection(topic, metres, metres and settings.attitude == "imu", imu_topic)
    find, finder = FrameDetector(Detector(settings)), None
    counts: Counter[str] = Counter()
    no_metres, last_cause = 0, ""
    with ExitStack() as stack:
        write = stack.enter_context(results_writer(output, settings.base_frame))
        record = stack.enter_context(recording(overlay)) if overlay else None
        frames = read_ahead(read_frames(source, choice, sampled(settings)))
        quiet = not output and sys.stdout.isatty()
        for frame, waterline in map(
            find, tqdm(frames, unit=" frames", leave=False, disable=quiet or None)
        ):
            ranges = None
            if metres:
                finder = finder or RecordedRangefinder(settings, frame.topic)
                ranges, cause = finder.measure(frame, waterline)
                no_metres, last_cause = no_metres + bool(cause), cause or last_cause
            write(frame, waterline, ranges)
            if record and frame.image is not None:
                record(draw_overlay(frame.image, waterline), frame.time)
            counts[
                "undecodable"
                if frame.image is None
                else "frozen"
                if frame.fault
                else waterline.status.value
            ] += 1
    click.echo(", ".join(f"{count} {status}" for status, count in counts.items()), err=True)
    if no_metres:
        click.echo(f"deepwl: no metres for {no_metres} frame(s): {last_cause}", err=True)
