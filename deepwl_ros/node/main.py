"""The `waterline_node` program."""

import os
import signal
import sys
import threading
import traceback

from deepwl_ros.core.errors import InputError


def main() -> None:
    # rclpy's own handler would end the context under a publish that is still running.
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    try:
        from deepwl_ros.node.context import ros_context
        from deepwl_ros.node.node import WaterlineNode

        with ros_context(sys.argv) as context:
            WaterlineNode(context, sys.argv).run(stop)
    except InputError as error:
        sys.exit(f"waterline_node: {error}")
    except ModuleNotFoundError as error:
        sys.exit(
            f"waterline_node: {sys.executable} cannot import {error.name}; source the workspace, "
            "and build it with the environment's Python (docs/install.md)"
        )
    except Exception:
        # The launch file starts a crashed node again, but not one that refused its set-up.
        traceback.print_exc()
        sys.exit(os.EX_SOFTWARE)
