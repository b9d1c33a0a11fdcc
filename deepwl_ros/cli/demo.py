from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import (
    PATH,
    chosen_settings,
    files_behind,
    settings_options,
    topic_option,
)
from deepwl_ros.io.files import refuse_overwriting


@click.command()
@click.argument("source", metavar="[INPUT]", type=PATH, required=False)
@click.option(
    "--overlay",
    type=PATH,
    default="demo.png",
    help="The node's last debug image, or all of them as an .mp4.",
)
@topic_option
@settings_options("detector", "stream", "overlay")
def demo(source: Path | None, overlay: Path, topic: str | None, **options: Any) -> None:
    """Start the real node, play INPUT or a drawn river into it, and print what it publishes.

    DDS traffic stays on this machine.
    """
    from deepwl_ros import Detector
    from deepwl_ros.io.readers.reader import read_frames
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.writers.recording import recording
    from deepwl_ros.tools.scenes.river import river_frames

    checked = Detector(chosen_settings(options)).settings
    refuse_overwriting([source, *files_behind(checked, options)], overlay)
    from deepwl_ros.tools.ros.demo import play_through_node

    frames = read_frames(source, TopicSelection(topic)) if source else river_frames(10)
    with recording(overlay, keep_last=True) as record:
        for frame, summary, picture in play_through_node(checked, frames):
            click.echo(f"{frame.name}: {summary}")
            record(picture, frame.time)
    click.echo(f"Saved {overlay}")
