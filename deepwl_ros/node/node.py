"""The waterline node: its lifecycle, its parameters and its timer."""

import threading
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from deepwl_ros.core.settings import Settings
from deepwl_ros.node.live import LivePipeline
from deepwl_ros.node.parameters import declare_settings, follow_changes

TICK = 0.15  # any shorter, and rclpy alone takes 2% of an idle core
TICKS_BETWEEN_GRAPH_CHECKS = 2


class WaterlineNode(LifecycleNode):  # type: ignore[misc]
    """Models load as it is made, so that a bad one is refused at once in any lifecycle state."""

    def __init__(self, context: Context, arguments: list[str]) -> None:
        super().__init__("waterline", context=context)
        self._first_settings = declare_settings(self, arguments)
        self._live = LivePipeline(self, self._first_settings)
        follow_changes(self, self._first_settings, self._configure)
        self._refuse_impossible_transitions()
        self._ticks = 0
        # It must go on when simulated time stands still.
        self.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._live.activate()
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._live.deactivate()
        return super().on_deactivate(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._live.deactivate()
        return super().on_shutdown(state)

    def run(self, stop: threading.Event) -> None:
        self.get_logger().info(f"waiting for {self._live.topic} with {self._first_settings}")
        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(self)
        if self._first_settings.autostart:
            self.trigger_configure()
            self.trigger_activate()
        self._live.start()
        try:
            while not stop.is_set():
                executor.spin_once()
        finally:
            self._live.stop()
            executor.shutdown()
            self.destroy_node()

    def _configure(self, settings: Settings) -> None:
        self._live.configure(settings)
        self.get_logger().info(
            "a parameter has changed; save it in your parameter file, or a restart will undo it"
        )

    def _refuse_impossible_transitions(self) -> None:
        """rclpy answers a label that the state does not allow, but raises for such an id."""
        change_state = self._service_change_state.callback

        def change_if_possible(request: Any, response: Any) -> Any:
            possible = [each[0] for each in self._state_machine.available_transitions]
            if request.transition.label or request.transition.id in possible:
                return change_state(request, response)
            response.success = False
            return response

        self._service_change_state.callback = change_if_possible

    def _tick(self) -> None:
        if self._ticks % TICKS_BETWEEN_GRAPH_CHECKS == 0:
            self._live.follow()
        self._ticks += 1
        self._live.watch()
