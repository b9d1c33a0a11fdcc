"""The guard on real DDS. The ROS wheels lack mavros_msgs, so the autopilot here only records."""

import math
import sys
import threading
import time

import pytest
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from support import refusal

from deepwl_ros import InputError
from deepwl_ros.node.context import ros_context
from deepwl_ros.node.guard import SCAN_TOPIC, TICK, Guard
from deepwl_ros.tools.ros.rig import PATIENCE, stay_on_this_machine


class Boat:
    """An autopilot, a waterline node and a clock that moves only when told."""

    is_waiting = False

    def __init__(self, context):
        self.now, self.requests, self.reachable = 0.0, [], True
        self.node = Node("guard_test", context=context)
        self.guard = Guard(self.node, self, lambda: self.now)
        self._scans = self.node.create_publisher(LaserScan, SCAN_TOPIC, 10)
        self._heard = []
        self.node.create_subscription(LaserScan, SCAN_TOPIC, self._heard.append, 10)
        self.node.create_timer(TICK, lambda: self._heard.append("tick"))

    def follow_mode(self, take):
        self.heartbeat = take

    def request_mode(self, mode):
        self.requests += [mode] * self.reachable
        return self.reachable

    def scan(self, *ranges):
        self._scans.publish(LaserScan(ranges=ranges))
        self._spin(lambda: any(each != "tick" for each in self._heard))
        self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        self._spin(lambda: self._heard.count("tick") >= 3)
        return self.requests

    def _spin(self, done):
        executor, end = (
            SingleThreadedExecutor(context=self.node.context),
            time.monotonic() + PATIENCE,
        )
        executor.add_node(self.node)
        self._heard.clear()
        while not done():
            assert time.monotonic() < end
            executor.spin_once(timeout_sec=TICK)
        executor.remove_node(self.node)


@pytest.fixture
def boat(request):
    stay_on_this_machine()
    with ros_context(getattr(request, "param", [])) as context:
        yield Boat(context)


def test_silence_asks_for_hold_once_a_heartbeat_until_the_boat_holds(boat):
    boat.heartbeat("AUTO")
    for ranges in ([math.nan, 4.0], [math.inf], [7.0], [7.0]):
        boat.scan(*ranges)
        assert boat.wait(0.4) == []
    assert boat.wait(0.2) == boat.wait(5) == ["HOLD"]
    boat.heartbeat("AUTO")
    assert boat.wait(0) == ["HOLD"] * 2
    boat.heartbeat("HOLD")
    boat.scan(7.0)
    assert boat.wait(5) == ["HOLD"] * 2


def test_a_scan_that_knows_nothing_is_silence(boat):
    boat.heartbeat("GUIDED")
    boat.scan(7.0)
    boat.wait(0.4)
    boat.scan(math.nan, math.nan)
    assert boat.wait(0.2) == ["HOLD"]


def test_a_person_may_steer_a_blind_boat_but_the_autopilot_may_not(boat):
    for mode in ("", "MANUAL", "ACRO", "STEERING", "LOITER"):
        boat.heartbeat(mode)
        assert boat.wait(2) == []
    # MAVROS has no name for Rover's CIRCLE and DOCK.
    for count, mode in enumerate(("RTL", "SMART_RTL", "FOLLOW", "CMODE(9)"), 1):
        boat.heartbeat(mode)
        assert len(boat.wait(0)) == count


def test_the_request_goes_as_soon_as_there_is_anybody_to_ask(boat):
    boat.reachable = False
    boat.heartbeat("AUTO")
    assert boat.wait(2) == []
    boat.reachable = True
    assert boat.wait(0) == ["HOLD"]


@pytest.mark.parametrize("boat", [["--ros-args", "-p", "stop_mode:=LOITER"]], indirect=True)
def test_the_guard_stops_the_boat_as_it_ends(boat):
    boat.heartbeat("AUTO")
    boat.scan(7.0)
    stop = threading.Event()
    stop.set()
    boat.guard.run(stop)
    assert boat.requests == ["LOITER"]


def test_a_stop_mode_that_drives_is_refused():
    stay_on_this_machine()
    arguments = ["--ros-args", "-p", "stop_mode:=RTL"]
    with ros_context(arguments) as context, pytest.raises(InputError, match="HOLD or LOITER"):
        Boat(context)


def test_without_mavros_msgs_the_program_says_what_to_install():
    program = (
        "import sys; sys.modules['mavros_msgs'] = None\n"
        "from deepwl_ros.node.main import guard_main; guard_main()"
    )
    assert "install ros-$ROS_DISTRO-mavros-msgs" in refusal(sys.executable, "-c", program)
