"""Bags: MCAP, SQLite and ROS 1, with no ROS installed."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from deepwl_ros.errors import InputError
from deepwl_ros.sources.frame import NANOSECONDS, Frame
from deepwl_ros.sources.messages import COMPRESSED, RAW, decode_message


def read_bag(path: Path, topic: str | None, interval: int) -> Iterator[Frame]:
    try:
        # Bags from Humble and before carry no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            messages = enumerate(reader.messages(_choose(reader.connections, topic, path)))
            for index, (connection, recorded, data) in islice(messages, 0, None, interval):
                yield _frame(reader, connection.msgtype, data, index, recorded / NANOSECONDS)
    except InputError:
        raise
    except Exception as error:  # each storage format and decompressor has errors of its own
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"cannot read bag {path}: {cause}; repair or reindex it") from error


def _choose(connections: list[Connection], topic: str | None, path: Path) -> list[Connection]:
    cameras = [each for each in connections if each.msgtype in (RAW, COMPRESSED) and each.msgcount]
    names = sorted({each.topic for each in cameras})
    if not names:
        raise InputError(f"{path} has no Image or CompressedImage message; record a camera topic")
    if topic is None:
        if len(names) > 1:
            raise InputError(
                f"{path} has several image topics; give --topic one of {', '.join(names)}"
            )
        return cameras
    for wanted in (topic.strip("/"), topic.strip("/") + "/compressed"):
        if chosen := [each for each in cameras if each.topic.strip("/") == wanted]:
            return chosen
    raise InputError(f"{path} has no image topic {topic}; give --topic one of {', '.join(names)}")


def _frame(reader: AnyReader, kind: str, data: bytes, index: int, time: float) -> Frame:
    name, stamp = f"{index:06d}", None
    try:
        message: Any = reader.deserialize(data, kind)
        stamp = message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec
        return Frame(name, index, time, decode_message(message), stamp, message.header.frame_id)
    except (InputError, AnyReaderError, SerdeError) as error:
        return Frame(name, index, time, None, stamp, fault=str(error))
