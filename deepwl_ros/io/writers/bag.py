"""Results as an MCAP bag, on the topics that the node publishes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from deepwl_ros.core.result import Waterline
from deepwl_ros.geometry.ranges import Ranges
from deepwl_ros.io.files import replacing
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame
from deepwl_ros.io.typestore import typestore
from deepwl_ros.io.writers.results import AddResult
from deepwl_ros.io.writers.ros_messages import TOPIC_TYPES, Messages


@contextmanager
def results_bag(path: Path, base_frame: str) -> Iterator[AddResult]:
    store = typestore()
    messages = Messages(lambda kind, **fields: store.types[kind](**fields))
    connections: dict[str, Any] = {}

    def add(frame: Frame, waterline: Waterline, ranges: Ranges | None) -> None:
        header = messages.header(frame.stamp_or_time_ns, frame.frame_id)
        results = {
            "polyline": messages.polyline(waterline, header),
            "overlay": messages.overlay(waterline, header),
            **(messages.metres(ranges, frame.stamp_or_time_ns, base_frame) if ranges else {}),
        }
        for name, message in results.items():
            kind = TOPIC_TYPES[name]
            if name not in connections:
                connections[name] = writer.add_connection(
                    f"/waterline/{name}", kind, typestore=store
                )
            # The frame's own place in time, so that this bag plays beside the one it came from.
            recorded = max(0, round(frame.time * NANOSECONDS))
            writer.write(connections[name], recorded, store.serialize_cdr(message, kind))

    with replacing(path) as draft, TemporaryDirectory(prefix=".", dir=draft.parent) as scratch:
        # rosbags writes a folder, but its MCAP file is a whole bag by itself.
        with Writer(
            Path(scratch, "results"), version=8, storage_plugin=StoragePlugin.MCAP
        ) as writer:
            yield add
        next(Path(scratch, "results").glob("*.mcap")).replace(draft)
