"""The node's throughput, delay, CPU and memory, over real DDS, with or without faults."""

import os
import re
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from deepwl_ros_msgs.msg import Waterline
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, Imu, LaserScan
from tqdm import trange

from deepwl_ros.checks.frozen import BUFFERS
from deepwl_ros.core.imaging import Array, resize, size_of
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.readers.frame import NANOSECONDS, stamp_of
from deepwl_ros.io.readers.topics import info_topic
from deepwl_ros.io.writers.ros_messages import had_picture
from deepwl_ros.node.message_types import header_at, make_message, message_class
from deepwl_ros.node.subscriptions import IMU_TOPIC, INPUT_TOPIC
from deepwl_ros.tools.benchmarks.encodings import encode, message_type
from deepwl_ros.tools.ros.rig import Rig, node_command, running_node, settings_arguments

IMU_SAMPLES_PER_FRAME = 2
FEWEST_PICTURES = BUFFERS + 2
IDLE_SECONDS = 5.0
# With faults, each comes once in so many frames.
CORRUPT, SIZE_CHANGE, TIME_JUMP, RESTART = 20, 70, 110, 250
A_DAY = 86_400 * NANOSECONDS
WARM_UP_SHARE = 0.1


@dataclass(frozen=True)
class Load:
    frames: int
    rate: float
    encoding: str
    reliable: bool = True
    faults: bool = False
    profile: Path | None = None


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _megabytes(pid: int, kind: str) -> float:
    (kilobytes,) = re.findall(rf"{kind}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) * 1024 / 1e6


class _Boat:
    """A camera with its calibration and an IMU, which go wrong on a schedule if asked to."""

    def __init__(self, rig: Rig, images: list[Array], load: Load, metres: bool) -> None:
        self._rig, self._load = rig, load
        if len(images) < FEWEST_PICTURES:
            # A few pictures, sent over and over, would count as a frozen camera.
            images = [
                images[n * len(images) // FEWEST_PICTURES] ^ 2 * n for n in range(FEWEST_PICTURES)
            ]
        else:
            # Back by other frames than forth, so that a clip has neither a cut nor a repeat.
            images = images[::2] + images[1::2][::-1]
        width, height = size_of(images[0])
        sizes = [(width, height), *[(max(160, height), max(120, height // 4 * 2))] * load.faults]
        kind = message_type(load.encoding)
        self._messages = [
            [
                make_message(kind, **fields)
                for fields in encode((resize(image, size) for image in images), load.encoding)
            ]
            for size in sizes
        ]
        self._sizes, self._kind = sizes, message_class(kind)
        self._info = rig.camera(CameraInfo, info_topic(INPUT_TOPIC)) if metres else None
        self._imu = rig.node.create_publisher(Imu, IMU_TOPIC, 50) if metres else None
        self._camera = rig.camera(self._kind, reliable=load.reliable)
        self._offset = 0
        self.sent_at: dict[int, float] = {}
        self.faults: Counter[str] = Counter()

    def _due(self, number: int, every: int) -> bool:
        return self._load.faults and number % every == every - 1

    def restart_if_due(self, number: int) -> bool:
        if due := self._due(number, RESTART):
            self._rig.spin(0.2)
            self._rig.node.destroy_publisher(self._camera)
            self._rig.spin(1.0)
            self._camera = self._rig.camera(self._kind, reliable=self._load.reliable)
            self.faults["camera_silences"] += 1
        return due

    def send_attitude(self) -> None:
        if self._imu:
            self._imu.publish(Imu(header=header_at(self._now(), "base_link")))

    def send_frame(self, number: int) -> None:
        if self._due(number, TIME_JUMP):
            self._offset = A_DAY - self._offset
            self.faults["time_jumps"] += 1
        form = number // SIZE_CHANGE % len(self._sizes)
        message = self._messages[form][number % len(self._messages[form])]
        (width, height), header = self._sizes[form], header_at(self._now())
        if self._info:
            k = [0.7 * width, 0.0, width / 2, 0.0, 0.7 * width, height / 2, 0.0, 0.0, 1.0]
            self._info.publish(CameraInfo(header=header, width=width, height=height, k=k))
        if self._due(number, CORRUPT):
            message = self._kind()
            self.faults["bad_frames"] += 1
        message.header = header
        self.sent_at[stamp_of(header)] = time.monotonic()
        self._camera.publish(message)

    def _now(self) -> int:
        return time.time_ns() + self._offset


def benchmark_node(settings: Settings, images: list[Array], load: Load) -> dict[str, object]:
    command = node_command(*settings_arguments(settings))
    with running_node(command, load.profile) as rig:
        pid, sent_at = rig.process.pid, dict[int, float]()

        def delay_ms(result: Waterline) -> float | None:
            sent = sent_at.get(stamp_of(result.header))
            return 1000 * (time.monotonic() - sent) if sent and had_picture(result) else None

        delays = rig.listen(Waterline, "waterline/polyline", delay_ms)
        reports = rig.listen(DiagnosticArray, "/diagnostics", lambda each: each.status[0].values)
        scans = rig.listen(
            LaserScan, "waterline/scan", lambda each: not np.isnan(each.ranges).all() or None
        )
        boat = _Boat(rig, images, load, settings.wants_metres)
        sent_at, memory = boat.sent_at, []
        start = due = time.monotonic()
        used = _cpu_seconds(pid)
        for number in trange(load.frames, unit=" frames", leave=False, disable=None):
            if boat.restart_if_due(number):
                due = time.monotonic()
            boat.send_frame(number)
            for _ in range(IMU_SAMPLES_PER_FRAME):
                boat.send_attitude()
                due += 1 / load.rate / IMU_SAMPLES_PER_FRAME
                rig.spin(max(0.001, due - time.monotonic()))
            if number >= WARM_UP_SHARE * load.frames:
                # Not all that is resident: the kernel drops unused code, which could hide a leak.
                memory.append(_megabytes(pid, "RssAnon"))
        elapsed, used = time.monotonic() - start, _cpu_seconds(pid) - used
        boat.send_attitude()
        boat.faults["camera_silences"] += 1
        rig.wait_for(lambda: delays, "a result")
        rig.spin(1.0)
        idle = _cpu_seconds(pid)
        rig.spin(IDLE_SECONDS)
        idle = (_cpu_seconds(pid) - idle) / IDLE_SECONDS
        peak, counted = _megabytes(pid, "VmHWM"), {pair.key: pair.value for pair in reports[-1]}
    rows: list[list[Any]] = [
        ["frames sent", f"{load.frames} at {load.frames / elapsed:.1f} Hz"],
        ["results received", f"{len(delays)} at {len(delays) / elapsed:.1f} Hz"],
        ["scans with ranges", len(scans)],
        [
            "publish to result, median / 99%",
            "{:.1f} / {:.1f} ms".format(*np.percentile(delays, [50, 99])),
        ],
        ["cores used, busy / idle", f"{used / elapsed:.2f} / {idle:.3f}"],
        ["CPU for each result", f"{1000 * used / len(delays):.1f} ms"],
        ["peak memory", f"{peak:.0f} MB"],
    ]
    if load.faults and len(memory) >= 10:
        highs = " ".join(f"{part.max():.0f}" for part in np.array_split(np.array(memory), 9))
        rows.append(["most heap in each tenth but the first", f"{highs} MB"])
        rows += [
            [f"{name}, counted / made", f"{counted[name]} / {made}"]
            for name, made in boat.faults.items()
        ]
    return dict(rows)
