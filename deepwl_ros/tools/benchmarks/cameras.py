"""From a camera's bytes to the scan, the way that the commands go: out of a bag."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from deepwl_ros.checks.rate import SLOWEST
from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import resize
from deepwl_ros.core.reduced import Size
from deepwl_ros.core.sensors import ImuSample
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.readers.frame import NANOSECONDS
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.recorded import RecordedPipeline
from deepwl_ros.io.typestore import typestore
from deepwl_ros.io.writers.ros_messages import Messages
from deepwl_ros.io.writers.tables import table
from deepwl_ros.tools.benchmarks.clip import MOST_BYTES, Clip
from deepwl_ros.tools.benchmarks.detector import WARM_UP_RUNS, Peer
from deepwl_ros.tools.benchmarks.encodings import VIDEO_ENCODERS, encode, message_type

HEADROOM = 0.8  # of the time: the rest is for ROS and the camera's driver
IMU_PERIOD = 0.02  # seconds
LEVEL, GRAVITY = (0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 9.81)


@dataclass(frozen=True)
class Stream:
    encoding: str
    size: Size

    def __str__(self) -> str:
        return "{}x{} {}".format(*self.size, self.encoding)


JPEG_1080P, JPEG_4K = Stream("jpeg", (1920, 1080)), Stream("jpeg", (3840, 2160))


@dataclass
class Timing:
    """Seconds for each frame."""

    kilobytes: float
    reading: list[float] = field(default_factory=list)
    whole: list[float] = field(default_factory=list)
    baseline: list[float] = field(default_factory=list)


def benchmark_streams(
    settings: Settings, clip: Clip, streams: Sequence[Stream], runs: int, baseline: Peer | None
) -> dict[Stream, Timing]:
    """The streams and the baseline take turns."""
    with ExitStack() as stack:
        timings, steps = {}, []
        for stream in dict.fromkeys(streams):
            bag = Path(stack.enter_context(TemporaryDirectory()), "bag")
            timings[stream] = Timing(_write(bag, clip, stream, WARM_UP_RUNS + runs) / 1000)
            steps.append(_steps(bag, _with_metres(settings), clip.period))
        for turn in islice(zip(*steps, strict=False), WARM_UP_RUNS, None):
            start = time.perf_counter()
            if baseline:
                baseline(clip.images[0])
            seconds = time.perf_counter() - start if baseline else math.nan
            for timing, (reading, whole) in zip(timings.values(), turn, strict=True):
                timing.reading.append(reading)
                timing.whole.append(whole)
                timing.baseline.append(seconds)
    return timings


def _with_metres(settings: Settings) -> Settings:
    """The user's camera, or a usual one. A short clip repeats, and must not count as frozen."""
    return replace(
        settings,
        mounting="parameters",
        camera_height=settings.camera_height or 1.0,
        calibration_file="",
        field_of_view=settings.field_of_view or 70.0,
        freeze_timeout=0.0,
    )


def _write(path: Path, clip: Clip, stream: Stream, count: int) -> float:
    """Returns a frame's mean bytes. Large frames are fewer, to spare the disk."""
    store, kind, sizes = typestore(), message_type(stream.encoding), list[int]()
    messages = Messages(lambda kind, **fields: store.types[kind](**fields))
    images = (resize(image, stream.size) for image in islice(cycle(clip.looped()), count))
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        topic = writer.add_connection("/camera", kind, typestore=store)
        for index, fields in enumerate(encode(images, stream.encoding)):
            stamp = round((1 + index * clip.period) * NANOSECONDS)
            message = store.types[kind](header=messages.header(stamp, "camera"), **fields)
            writer.write(topic, stamp, store.serialize_cdr(message, kind))
            sizes.append(len(fields["data"]))
            if index > WARM_UP_RUNS and sum(sizes) > MOST_BYTES:
                break
    return float(np.mean(sizes))


def _steps(bag: Path, settings: Settings, period: float) -> Iterator[tuple[float, float]]:
    """For each frame, the seconds to its picture and to its scan."""
    recorded = RecordedPipeline(settings)
    start = time.perf_counter()
    for frame in read_frames(bag, working=recorded.pipeline.working_size):
        reading = time.perf_counter() - start
        for offset in np.arange(IMU_PERIOD / 2, period, IMU_PERIOD) - period + IMU_PERIOD:
            recorded.pipeline.add_imu(ImuSample(frame.time + offset, LEVEL, GRAVITY, (0, 0, 0)))
        if recorded.process(frame).waterline is None:
            raise InputError(f"cannot time this encoding: {frame.fault}")
        yield reading, time.perf_counter() - start
        start = time.perf_counter()


def streams_table(timings: dict[Stream, Timing]) -> str:
    return table(
        ["camera", "kB", "ms to the picture", "ms to the scan", "95% ms", "of LR-ASPP"],
        (
            [
                stream,
                f"{timing.kilobytes:.0f}",
                f"{1000 * np.median(timing.reading):.1f}",
                *(f"{1000 * each:.1f}" for each in np.percentile(timing.whole, [50, 95])),
                float(np.median(timing.whole) / np.median(timing.baseline)),
            ]
            for stream, timing in timings.items()
        ),
    )


def cost_of_4k(timings: dict[Stream, Timing]) -> str:
    ratio = np.median(timings[JPEG_4K].whole) / np.median(timings[JPEG_1080P].whole)
    return f"A 4K JPEG takes {ratio:.2f} times as long as a 1080p one."


def advice(stream: Stream, timing: Timing, camera_rate: float) -> str:
    """By the slow frames, so that the rate holds where the view is hard."""
    frame = float(np.percentile(timing.whole, 95))
    holds = f"This computer holds {HEADROOM / frame:.1f} frames a second of {stream}."
    # Video is decoded for the frames that are skipped too.
    decoding = float(np.mean(timing.reading)) if stream.encoding in VIDEO_ENCODERS else 0.0
    spare = HEADROOM / camera_rate - decoding
    if spare <= 0:
        return f"{holds}\nIt cannot decode {camera_rate:g} a second; lower the camera's rate."
    interval = max(1, math.ceil((frame - decoding) / spare))
    rate = camera_rate / interval
    slow = (
        "" if rate > SLOWEST else "\nThat is too few for an autopilot, which would stop the boat."
    )
    return (
        f"{holds}\nFor a camera at {camera_rate:g} Hz, set sample_interval: {interval}. "
        f"It gives {rate:.1f} scans a second.{slow}"
    )
