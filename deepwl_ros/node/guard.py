"""Stops an ArduPilot boat when the scans stop. ArduPilot itself would drive on without them."""

import math
import threading
import time
from collections.abc import Callable
from typing import Protocol

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from deepwl_ros.core.errors import InputError

SCAN_TOPIC = "waterline/scan"
SCAN_TIMEOUT = 0.5  # seconds, after which ArduPilot calls its proximity sensor dead
STOP_MODES = ("HOLD", "LOITER")
# In these the boat stays where it is, or a person steers it: they must be able to bring it home.
SAFE_MODES = (*STOP_MODES, "INITIALISING", "MANUAL", "ACRO", "STEERING", "SIMPLE")
TICK = 0.05
LAST_REQUEST = 1.0  # seconds to wait for its answer


class Autopilot(Protocol):
    def follow_mode(self, take: Callable[[str], None]) -> None:
        """Call `take` at each heartbeat with the mode, which is empty if the link is down."""

    def request_mode(self, mode: str) -> bool:
        """Whether there was anybody to ask."""

    @property
    def is_waiting(self) -> bool:
        """Whether the latest request is still unanswered."""


class Guard:
    """It never starts the boat again: that is for a person to decide."""

    def __init__(
        self, node: Node, autopilot: Autopilot, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._node, self._autopilot, self._clock = node, autopilot, clock
        described = ParameterDescriptor(description=" or ".join(STOP_MODES), read_only=True)
        self._stop_mode = node.declare_parameter("stop_mode", STOP_MODES[0], described).value
        if self._stop_mode not in STOP_MODES:
            raise InputError(f"stop_mode is {self._stop_mode!r}; it must be HOLD or LOITER")
        # A guard that is started again under way first needs time to find the scans.
        self._seen_at = clock() + SCAN_TIMEOUT
        self._mode, self._asked = "", False
        autopilot.follow_mode(self._take_mode)
        node.create_subscription(LaserScan, SCAN_TOPIC, self._take_scan, qos_profile_sensor_data)
        node.create_timer(TICK, self._check, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def run(self, stop: threading.Event) -> None:
        executor = SingleThreadedExecutor(context=self._node.context)
        executor.add_node(self._node)
        try:
            while not stop.is_set():
                executor.spin_once()
        finally:
            # From now on nothing would stop the boat.
            self._stop_boat("the guard is ending")
            end = time.monotonic() + LAST_REQUEST
            while self._autopilot.is_waiting and time.monotonic() < end:
                executor.spin_once(timeout_sec=TICK)
            executor.shutdown()

    def _take_scan(self, scan: LaserScan) -> None:
        if not all(map(math.isnan, scan.ranges)):
            self._seen_at = self._clock()

    def _take_mode(self, mode: str) -> None:
        self._mode, self._asked = mode, False

    def _check(self) -> None:
        if self._clock() - self._seen_at > SCAN_TIMEOUT:
            self._stop_boat(f"no scan for {SCAN_TIMEOUT} s; /diagnostics says why")

    def _stop_boat(self, reason: str) -> None:
        # Once a heartbeat: a request can be lost, but an old mode may hide that a person took over.
        if self._mode and self._mode not in SAFE_MODES and not self._asked:
            self._asked = self._autopilot.request_mode(self._stop_mode)
            if self._asked:
                self._node.get_logger().warning(f"asking for {self._stop_mode}: {reason}")
