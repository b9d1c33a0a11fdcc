"""The programs that run on the boat."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.process import limit_libraries


def main() -> None:
    with _program("waterline_node") as stop:
        from deepwl_ros.node.context import ros_context
        from deepwl_ros.node.node import WaterlineNode
        from deepwl_ros.node.parameters import parameters_in

        # Before ROS reads the files, so that a bad one is refused as the commands refuse it.
        parameters_in(sys.argv)
        with ros_context(sys.argv) as context:
            WaterlineNode(context, sys.argv).run(stop)


def guard_main() -> None:
    with _program("mavros_guard") as stop:
        from rclpy.node import Node

        from deepwl_ros.node.context import ros_context
        from deepwl_ros.node.guard import Guard

        try:
            from deepwl_ros.node.mavros import Mavros
        except ImportError as error:
            raise InputError(
                "mavros_msgs is not installed; install ros-$ROS_DISTRO-mavros-msgs"
            ) from error
        with ros_context(sys.argv) as context:
            node = Node("mavros_guard", context=context)
            Guard(node, Mavros(node)).run(stop)


@contextmanager
def _program(name: str) -> Iterator[threading.Event]:
    """Yields the event that a signal sets, and turns an error into a line and an exit status."""
    limit_libraries()
    # rclpy's own handler would end the context under a publish that is still running.
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    try:
        yield stop
    except InputError as error:
        sys.exit(f"{name}: {error}")
    except ModuleNotFoundError as error:
        sys.exit(
            f"{name}: {sys.executable} cannot import {error.name}; source the workspace, "
            "and build it with the environment's Python (docs/install.md)"
        )
    except Exception:
        # The launch file starts a crashed node again, but not one that refused its set-up.
        traceback.print_exc()
        sys.exit(os.EX_SOFTWARE)
