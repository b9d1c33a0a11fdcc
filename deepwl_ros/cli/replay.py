from pathlib import Path

import click

from deepwl_ros.cli.options import PATH, imu_option, topic_option


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("source", metavar="INPUT", type=PATH)
@topic_option
@imu_option
@click.option(
    "--wait", is_flag=True, help="Wait for each result, rather than keep the recorded pace."
)
@click.option("--clock", is_flag=True, help="Publish each frame's stamp on /clock.")
@click.argument("ros_arguments", metavar="[--ros-args ...]", nargs=-1, type=click.UNPROCESSED)
def replay(
    source: Path,
    topic: str | None,
    imu_topic: str | None,
    wait: bool,
    clock: bool,
    ros_arguments: tuple[str, ...],
) -> None:
    """Publish INPUT on camera/image_raw once somebody subscribes, and count the node's drops."""
    from deepwl_ros.io.readers.reader import read_frames
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.tools.ros.replay import replay_frames

    if ros_arguments[:1] not in ((), ("--ros-args",)):
        raise click.UsageError(f"{ros_arguments[0]} is not an option of replay.")
    choice = TopicSelection(topic, calibration=True, attitude=True, imu=imu_topic, optional=True)
    click.echo(replay_frames(read_frames(source, choice), wait, clock, list(ros_arguments)))
