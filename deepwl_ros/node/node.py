"""The waterline node: its lifecycle, its live parameters and its diagnostics."""

import threading
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from deepwl_ros.node.parameters import declare_settings, follow_changes
from deepwl_ros.node.worker import DetectionWorker

TICK = 0.15  # any shorter, and rclpy alone takes 2% of an idle core
TICKS_BETWEEN_GRAPH_CHECKS = 2
REPORT_PERIOD = 1.0


class WaterlineNode(LifecycleNode):  # type: ignore[misc]
    """Models load as it is made, so that a bad one is refused at once in any lifecycle state."""

    def __init__(self, context: Context, arguments: list[str]) -> None:
        super().__init__(
            "waterline", context=context, automatically_declare_parameters_from_overrides=True
        )
        self._settings = declare_settings(self, arguments)
        self._worker = DetectionWorker(self, self._settings)
        follow_changes(self, self._settings, self._worker.configure)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._ticks, self._reported_at, self._reported_level = 0, 0.0, DiagnosticStatus.OK
        # It must go on when simulated time stands still.
        self.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._worker.active = True
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._worker.stand_down()
        return super().on_deactivate(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._worker.stand_down()
        return super().on_shutdown(state)

    def run(self, stop: threading.Event) -> None:
        self.get_logger().info(f"waiting for {self._worker.topic} with {self._settings}")
        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(self)
        if self._settings.autostart:
            self.trigger_configure()
            self.trigger_activate()
        self._worker.start()
        try:
            while not stop.is_set():
                executor.spin_once()
        finally:
            self._worker.stop()
            self._worker.stand_down()
            executor.shutdown()
            self.destroy_node()

    def _tick(self) -> None:
        worker = self._worker
        if self._ticks % TICKS_BETWEEN_GRAPH_CHECKS == 0:
            worker.follow()
        self._ticks += 1
        worker.watch()
        level, message = (
            worker.verdict() if worker.active else (DiagnosticStatus.WARN, "the node is not active")
        )
        if (
            level != self._reported_level
            or time.monotonic() - self._reported_at > REPORT_PERIOD - TICK
        ):
            self._reported_at, self._reported_level = time.monotonic(), level
            status = DiagnosticStatus(
                level=level,
                name=self.get_fully_qualified_name(),
                message=message,
                hardware_id=worker.topic,
                values=worker.health.values(worker.metres.missing),
            )
            report = DiagnosticArray(status=[status])
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)
