"""rclpy's side of building messages."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from deepwl_ros.core.imaging import Array
from deepwl_ros.io.writers.ros_messages import Messages


@cache
def message_class(kind: str) -> Any:
    package, _, name = kind.rpartition("/")
    return getattr(import_module(package.replace("/", ".")), name)


def make_message(kind: str, **fields: Any) -> Any:
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            # Any other sequence would be checked number by number.
            fields[name] = array.array(value.dtype.char, value.tobytes())
    return message_class(kind)(**fields)


MESSAGES = Messages(make_message)


def header_at(stamp_ns: int, frame_id: str = "camera") -> Header:
    return MESSAGES.header(stamp_ns, frame_id)


def image_message(image: Array, header: Header) -> Image:
    height, width = image.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width)
    message.data.frombytes(np.ascontiguousarray(image).data.cast("B"))
    return message
