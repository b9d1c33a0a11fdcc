import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import (
    PATH,
    chosen_settings,
    files_behind,
    imu_option,
    navigation_options,
    settings_options,
    topic_option,
)
from deepwl_ros.core.errors import to_stderr
from deepwl_ros.io.files import refuse_overwriting


@click.command()
@click.argument("source", metavar="INPUT", type=PATH)
@click.option(
    "--output",
    "-o",
    type=PATH,
    help="A .jsonl file, an .mcap bag, or a .geojson map of the shore. [default: standard output]",
)
@click.option(
    "--overlay", type=PATH, help="A .png or .jpg for one frame, or an .mp4 for any number."
)
@topic_option
@imu_option
@navigation_options
@settings_options("detector", "stream", "metres", "overlay")
def detect(
    source: Path,
    output: Path | None,
    overlay: Path | None,
    topic: str | None,
    imu_topic: str | None,
    gps_topic: str | None,
    heading_offset: float | None,
    **options: Any,
) -> None:
    """Find the waterline in INPUT: a picture, a folder, a video or a bag."""
    from deepwl_ros.io.available import with_what_is_there
    from deepwl_ros.io.readers.ahead import prepared_ahead
    from deepwl_ros.io.readers.reader import is_bag, read_frames
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.recorded import RecordedPipeline
    from deepwl_ros.io.writers.overlay import draw_result
    from deepwl_ros.io.writers.recording import recording
    from deepwl_ros.io.writers.results import results_writer
    from deepwl_ros.io.writers.summary import RunSummary
    from deepwl_ros.pipeline import sampled

    settings = chosen_settings(options)
    refuse_overwriting([source, *files_behind(settings, options)], output, overlay)
    if source.exists() and not is_bag(source):
        settings = with_what_is_there(settings, source, (), to_stderr)
    choice = TopicSelection(
        topic, calibration=settings.wants_metres, attitude=settings.wants_imu, imu=imu_topic
    )
    pipeline, summary = RecordedPipeline(settings), RunSummary()
    writer = results_writer(output, settings.metres_frame)
    if output and output.suffix.lower() == ".geojson":
        from deepwl_ros.io.navigation import NavigationOptions
        from deepwl_ros.io.writers.geojson import geojson_writer

        navigation = NavigationOptions(gps_topic, imu_topic, heading_offset)
        writer = geojson_writer(output, source, settings, navigation, to_stderr)
    with ExitStack() as stack:
        write = stack.enter_context(writer)
        record = stack.enter_context(recording(overlay)) if overlay else None
        frames = read_frames(
            source, choice, sampled(settings), working=pipeline.pipeline.working_size
        )
        quiet = not output and sys.stdout.isatty()
        for frame in prepared_ahead(frames, [pipeline.look_ahead], quiet=quiet):
            result = pipeline.process(frame)
            write(frame, result)
            summary.add(result)
            if record and result.waterline and frame.image is not None:
                record(draw_result(frame.image, result, pipeline.pipeline), frame.time)
    click.echo(summary, err=True)
