"""Results as an MCAP bag, on the topics that the node publishes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from deepwl_ros.io.files import replacing
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame
from deepwl_ros.io.typestore import typestore
from deepwl_ros.io.writers.ros_messages import TOPIC_TYPES, Messages
from deepwl_ros.pipeline import Result


@contextmanager
def results_bag(path: Path, metres_frame: str) -> Iterator[Callable[[Frame, Result], None]]:
    store = typestore()
    messages = Messages(lambda kind, **fields: store.types[kind](**fields))
    connections: dict[str, Any] = {}

    def add(frame: Frame, result: Result) -> None:
        header = messages.header(frame.stamp_or_time_ns, frame.frame_id)
        results = {
            "polyline": messages.polyline(result.waterline, header),
            "overlay": messages.overlay(result.waterline, header),
            **messages.metres(result, frame.stamp_or_time_ns, metres_frame),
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
