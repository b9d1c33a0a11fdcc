"""The message types that bags are read and written with, with no ROS installed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.video.messages import FIELDS

DEFINITIONS = Path(__file__).parent.parent / "msg"


@cache
def typestore() -> Typestore:
    # None of the types that we use has changed since Humble.
    store = get_typestore(Stores.ROS2_HUMBLE)
    for path in sorted(DEFINITIONS.glob("*.msg")):
        store.register(get_types_from_msg(path.read_text(), f"deepwl_ros_msgs/msg/{path.stem}"))
    for kind, fields in FIELDS.items():
        store.register(get_types_from_msg(fields, kind))
    return store


def deserialize(kind: str, data: bytes) -> Any:
    """Unlike rclpy's, this leaves the pixels where they are."""
    with refusing_damage():
        return typestore().deserialize_cdr(data, kind)


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # generated code meets the bytes, and fails in many ways
        raise InputError("the message is damaged") from error
