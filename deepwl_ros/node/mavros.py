"""The guard's link to MAVROS. Only this file needs mavros_msgs."""

from collections.abc import Callable
from typing import Any

from mavros_msgs.msg import State
from mavros_msgs.srv import SetMode
from rclpy.node import Node

from deepwl_ros.node.subscriptions import qos

REMINDER = 5.0  # seconds


class Mavros:
    def __init__(self, node: Node) -> None:
        self._node, self._connected = node, False
        self._client = node.create_client(SetMode, "mavros/set_mode")
        self._answer: Any = None
        node.create_timer(REMINDER, self._check_link)

    def follow_mode(self, take: Callable[[str], None]) -> None:
        def hear(state: State) -> None:
            self._connected = state.connected
            take(state.mode)

        # Not latched: MAVROS keeps its last ten states, and an old one may say AUTO.
        self._node.create_subscription(State, "mavros/state", hear, qos(1, reliable=True))

    def request_mode(self, mode: str) -> bool:
        if not self._client.service_is_ready():
            return False
        if self.is_waiting:
            self._client.remove_pending_request(self._answer)
        self._answer = self._client.call_async(SetMode.Request(custom_mode=mode))
        self._answer.add_done_callback(lambda answer: self._check_answer(answer.result(), mode))
        return True

    @property
    def is_waiting(self) -> bool:
        return self._answer is not None and not self._answer.done()

    def _check_answer(self, response: Any, mode: str) -> None:
        if not response.mode_sent:
            self._node.get_logger().error(f"this autopilot has no {mode} mode; it must be Rover")

    def _check_link(self) -> None:
        if not (self._connected and self._client.service_is_ready()):
            service = self._node.resolve_service_name(self._client.srv_name)
            self._node.get_logger().error(
                f"no autopilot is connected at {service}, so nothing can stop the boat; "
                "start MAVROS, and check its fcu_url"
            )
