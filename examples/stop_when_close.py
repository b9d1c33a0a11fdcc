#!/usr/bin/env python3
"""Drives straight ahead on cmd_vel, and stops when the water ahead runs short or nothing is heard.

Set your motor driver to stop when cmd_vel itself goes quiet: this program can end, too.
"""

import signal
import time
from contextlib import suppress

import rclpy
from deepwl_ros_msgs.msg import Clearance
from geometry_msgs.msg import Twist
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

SPEED = 0.5  # metres a second
STOP_UNDER = 3.0  # metres
TIMEOUT = 0.5  # seconds


class StopWhenClose(Node):
    def __init__(self) -> None:
        super().__init__("stop_when_close")
        self._ahead, self._heard_at = 0.0, 0.0
        self._commands = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_subscription(Clearance, "waterline/clearance", self._hear, 1)
        self.create_timer(0.05, self._steer)

    def _hear(self, clearance: Clearance) -> None:
        self._ahead, self._heard_at = clearance.ahead, time.monotonic()

    def _steer(self) -> None:
        fresh = time.monotonic() - self._heard_at < TIMEOUT
        self.drive(SPEED if fresh and self._ahead >= STOP_UNDER else 0.0)

    def drive(self, speed: float) -> None:
        command = Twist()
        command.linear.x = speed
        self._commands.publish(command)


if __name__ == "__main__":
    # ROS would otherwise shut down at Ctrl-C, before the last command is sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    node = StopWhenClose()
    with suppress(KeyboardInterrupt):
        rclpy.spin(node)
    node.drive(0.0)
    node.destroy_node()
    rclpy.shutdown()
