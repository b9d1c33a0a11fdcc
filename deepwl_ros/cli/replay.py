from pathlib import Path

import click

from deepwl_ros.cli.options import PATH, topic_option


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("source", metavar="INPUT", type=PATH)
@topic_option
@click.argument("ros_arguments", metavar="[--ros-args ...]", nargs=-1, type=click.UNPROCESSED)
def replay(source: Path, topic: str | None, ros_arguments: tuple[str, ...]) -> None:
    """Publish INPUT on camera/image_raw at its recorded pace, once somebody subscribes."""
    from deepwl_ros.ros.replay import replay_frames
    from deepwl_ros.sources.reader import read_frames

    if ros_arguments[:1] not in ((), ("--ros-args",)):
        raise click.UsageError(f"{ros_arguments[0]} is not an option of replay.")
    replay_frames(read_frames(source, topic), list(ros_arguments))
