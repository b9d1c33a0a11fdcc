import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import PATH, settings_options, topic_option
from deepwl_ros.files import refuse_overwriting, replacing


@click.command()
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--output", "-o", type=PATH, help="A JSON Lines file. [default: standard output]")
@click.option(
    "--overlay", type=PATH, help="A .png or .jpg for one frame, or an .mp4 for any number."
)
@topic_option
@settings_options()
def detect(
    source: Path, output: Path | None, overlay: Path | None, topic: str | None, **settings: Any
) -> None:
    """Find the waterline in INPUT: a picture, a folder, a video or a bag."""
    from tqdm import tqdm

    from deepwl_ros import Detector, Status, Waterline
    from deepwl_ros.outputs.detections import detection_line
    from deepwl_ros.outputs.overlay import draw_overlay
    from deepwl_ros.outputs.recording import recording
    from deepwl_ros.sources.reader import read_frames

    if output and output.suffix.lower() not in (".jsonl", ".json", ".ndjson"):
        raise click.UsageError(
            f"--output takes a .jsonl file, not {output}; pictures go to --overlay."
        )
    refuse_overwriting(source, output, overlay)
    detector = Detector(**settings)
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        lines = (
            stack.enter_context(stack.enter_context(replacing(output)).open("w"))
            if output
            else sys.stdout
        )
        record = stack.enter_context(recording(overlay)) if overlay else None
        frames = read_frames(source, topic, detector.settings.sample_interval)
        for frame in tqdm(frames, unit=" frames", leave=False, disable=None if output else True):
            if frame.image is None:
                waterline = Waterline(Status.UNUSABLE, 0, 0)
            else:
                waterline = detector.detect(frame.image)
                if record:
                    record(draw_overlay(frame.image, waterline), frame.time)
            print(detection_line(frame, waterline), file=lines)
            counts["undecodable" if frame.fault else waterline.status.value] += 1
    click.echo(", ".join(f"{count} {status}" for status, count in counts.items()), err=True)
