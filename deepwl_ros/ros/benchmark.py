"""The node's throughput, delay, CPU and memory, over real DDS."""

import os
import re
import time
from pathlib import Path

import numpy as np
from deepwl_ros_msgs.msg import Waterline

from deepwl_ros.detection.imaging import Array
from deepwl_ros.outputs.tables import table
from deepwl_ros.ros.messages import header_at, image_message
from deepwl_ros.ros.rig import node_command, running_node, settings_arguments
from deepwl_ros.settings import Settings
from deepwl_ros.sources.frame import NANOSECONDS


def _delay_ms(result: Waterline) -> float:
    sent: int = result.header.stamp.sec * NANOSECONDS + result.header.stamp.nanosec
    return (time.monotonic_ns() - sent) / 1e6


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def benchmark_node(settings: Settings, images: list[Array], runs: int, rate: float) -> str:
    messages = [image_message(image, header_at(0)) for image in images]
    with running_node(node_command(*settings_arguments(settings))) as rig:
        delays = rig.listen(Waterline, "waterline/polyline", _delay_ms)
        camera, pid = rig.camera(), rig.process.pid
        start, used = time.monotonic(), _cpu_seconds(pid)
        for run in range(runs):
            message = messages[run % len(messages)]
            message.header = header_at(time.monotonic_ns())
            camera.publish(message)
            rig.spin(max(0.001, start + (run + 1) / rate - time.monotonic()))
        elapsed, used = time.monotonic() - start, _cpu_seconds(pid) - used
        rig.wait_for(lambda: delays, "a result")
        rig.spin(1.0)
        idle = _cpu_seconds(pid)
        rig.spin(2.0)
        idle = (_cpu_seconds(pid) - idle) / 2.0
        (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    rows: list[list[object]] = [
        ["frames sent", f"{runs} at {runs / elapsed:.1f} Hz"],
        ["results received", len(delays)],
        [
            "publish to result, median / 95%",
            "{:.1f} / {:.1f} ms".format(*np.percentile(delays, [50, 95])),
        ],
        ["cores used, busy / idle", f"{used / elapsed:.2f} / {idle:.2f}"],
        ["peak memory", f"{int(peak) * 1024 / 1e6:.0f} MB"],
    ]
    return table(["node", "measured"], rows)
