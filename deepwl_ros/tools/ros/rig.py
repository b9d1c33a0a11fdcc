"""The installed node as a process, with a camera and a listener, all kept to this machine."""

import json
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix
from deepwl_ros_msgs.msg import Waterline
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import Image

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.writers.ros_messages import had_picture
from deepwl_ros.node.context import ros_context
from deepwl_ros.node.subscriptions import INPUT_TOPIC, qos
from deepwl_ros.tools.ros.spinning import spin_until

PATIENCE = 60.0  # seconds


def stay_on_this_machine(own_profile: Path | None = None) -> None:
    """From now on, DDS in this process and its children uses shared memory and nothing else.

    Another profile is taken only where there is no network for it to reach.
    """
    if own_profile and [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise InputError(
            f"{own_profile} may use the network; run in a namespace with only loopback"
        )
    profile = str(own_profile or Path(__file__).with_name("shared_memory_only.xml"))
    for name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY"):
        os.environ.pop(name, None)
    os.environ.update(
        RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
        FASTRTPS_DEFAULT_PROFILES_FILE=profile,
        FASTDDS_DEFAULT_PROFILES_FILE=profile,
        ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",
        # Clear of the low numbers that robots use, and of a second run beside this one.
        ROS_DOMAIN_ID=str(120 + os.getpid() % 100),
    )


def node_command(*ros_arguments: str) -> list[str]:
    program = Path(get_package_prefix("deepwl_ros"), "lib", "deepwl_ros", "waterline_node")
    return [str(program), "--ros-args", *ros_arguments]


def settings_arguments(settings: Settings) -> list[str]:
    # JSON is YAML, so a path stays text whatever it holds.
    rules = (
        f"{name}:={json.dumps(value, ensure_ascii=False)}"
        for name, value in asdict(settings).items()
        if value != ""
    )
    return [word for rule in rules for word in ("-p", rule)] + ["--log-level", "warn"]


class Rig:
    def __init__(self, node: Node, process: subprocess.Popen[bytes]) -> None:
        self.node, self.process = node, process
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)

    def listen(
        self, kind: type, topic: str, convert: Callable[[Any], Any] = lambda each: each
    ) -> list[Any]:
        """A list that fills with the topic's messages while the rig spins, but for those that
        `convert` turns into None."""
        heard: list[Any] = []
        subscription = self.node.create_subscription(
            kind,
            topic,
            lambda each: heard.extend(kept for kept in [convert(each)] if kept is not None),
            100,
        )
        self.wait_for(
            lambda: self.node.count_publishers(subscription.topic_name), f"a publisher of {topic}"
        )
        return heard

    def results(self, topic: str = "waterline/polyline") -> list[Waterline]:
        """Only the answers to frames: not the node's reminders that it sees nothing."""
        return self.listen(Waterline, topic, lambda each: each if had_picture(each) else None)

    def camera(
        self, kind: type = Image, topic: str = INPUT_TOPIC, reliable: bool = True
    ) -> Publisher:
        publisher = self.node.create_publisher(kind, topic, qos(10, reliable))
        self.wait_for(publisher.get_subscription_count, f"a subscriber to {topic}")
        # Our side can see the match a moment before the node's side does.
        self.spin(0.1)
        return publisher

    def spin(self, seconds: float) -> None:
        spin_until(self._executor, lambda: False, seconds)

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        failure = InputError(f"gave up waiting for {what}; see the node's messages above")

        def holds() -> object:
            if not (met := condition()) and self.process.poll() is not None:
                raise failure
            return met

        if not spin_until(self._executor, holds, PATIENCE):
            raise failure

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()


@contextmanager
def running_node(
    command: Sequence[str], profile: Path | None = None, **popen: Any
) -> Iterator[Rig]:
    stay_on_this_machine(profile)
    with ros_context([]) as context, subprocess.Popen(command, **popen) as process:
        try:
            rig = Rig(Node("waterline_rig", context=context), process)
            try:
                yield rig
            finally:
                rig.close()
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
