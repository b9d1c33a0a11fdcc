"""Waiting for something, while a node goes on hearing messages."""

import time
from collections.abc import Callable

from rclpy.executors import Executor

LONGEST_NAP = 0.02  # seconds: what is awaited may come with no message to wake the executor


def spin_until(executor: Executor, done: Callable[[], object], seconds: float) -> bool:
    """Whether it was done in time. `done` is not asked again once it holds."""
    end = time.monotonic() + seconds
    while not done():
        left = end - time.monotonic()
        executor.spin_once(timeout_sec=min(max(left, 0), LONGEST_NAP))
        if left <= 0:
            return False
    return True
