"""Starting and ending ROS."""

from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.context import Context
from rclpy.signals import SignalHandlerOptions

from deepwl_ros.core.errors import InputError


@contextmanager
def ros_context(arguments: list[str]) -> Iterator[Context]:
    """A context of our own, which leaves signals to the caller."""
    context = Context()
    try:
        rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).split(", at ")[0].split())
        raise InputError(f"{cause}; check the ROS arguments and the parameter file") from error
    try:
        yield context
    finally:
        context.try_shutdown()
