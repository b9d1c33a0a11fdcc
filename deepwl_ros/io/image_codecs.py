"""sensor_msgs Image and CompressedImage to BGR, for the node and the bag reader alike."""

import io
import re
import warnings
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_size
from deepwl_ros.core.pictures import UNREADABLE, decode_picture, reduce_picture
from deepwl_ros.core.reduced import Reduced, WorkingSize, full_size
from deepwl_ros.io.pixel_layouts import LAYOUTS, to_bgr
from deepwl_ros.io.row_step import step_fault

CODECS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
VIDEO_CODECS = r"26[456]|hevc|av1|vp[89x]|theora"
NOT_A_PICTURE = "is not a camera picture that can be read; use a colour or mono topic"


def decode_message(message: Any) -> Array:
    """Takes rclpy's messages and those of rosbags."""
    return reduce_message(message, full_size).image


def reduce_message(message: Any, working: WorkingSize) -> Reduced:
    data = np.frombuffer(message.data, np.uint8)
    if not hasattr(message, "step"):
        description = message.format if hasattr(message, "format") else message.encoding
        return _reduce_compressed(data, description, working)
    layout = LAYOUTS.get(message.encoding.lower())
    if layout is None:
        raise InputError(f"encoding {message.encoding!r} {NOT_A_PICTURE}")
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    rows, row_bytes = height * layout.rows_per_row, width * layout.channels * layout.bits // 8
    if layout.is_yuv and (width % 2 or rows % 1):
        raise InputError(f"a {message.encoding} frame cannot be {width}x{height}")
    if step < row_bytes or data.size < rows * step:
        raise InputError(
            f"the {width}x{height} {message.encoding} frame is truncated: "
            f"{data.size} bytes with step {step}"
        )
    if fault := step_fault(data, width, int(rows), row_bytes // width, step):
        raise InputError(
            f"the {width}x{height} {message.encoding} frame says step {step}, but {fault}; "
            "choose a width that is a multiple of 32, or another encoding, in the camera driver"
        )
    pixels = data[: int(rows) * step].reshape(-1, step)[:, :row_bytes]
    if layout.bits == 16:
        order = ">u2" if message.is_bigendian else "<u2"
        pixels = np.ascontiguousarray(pixels).view(order).astype(np.uint16, copy=False)
    pixels = pixels.reshape(int(rows), width, layout.channels)
    return Reduced.of((width, height), partial(to_bgr, pixels, layout), working)


def _reduce_compressed(data: Array, description: str, working: WorkingSize) -> Reduced:
    """image_transport describes its frames as "ENCODING; CODEC compressed ENCODING"."""
    encoding = description.split(";")[0].strip().lower()
    if encoding in ("16uc1", "32fc1"):
        raise InputError(f"encoding {encoding!r} {NOT_A_PICTURE}")
    if re.search(VIDEO_CODECS, encoding):
        raise InputError(
            f"its {encoding} data cannot be read; send H.264 or H.265, in Annex B form"
        )
    size = _stated_size(data)
    check_size(*size)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    if not (encoding in LAYOUTS and LAYOUTS[encoding].is_mosaic):
        return reduce_picture(data, flags, working)
    pixels = decode_picture(data, flags | cv2.IMREAD_ANYCOLOR)
    layout = LAYOUTS[encoding if pixels.ndim == 2 else "bgr8"]
    return Reduced.of(size, partial(to_bgr, pixels, layout), working)


def _stated_size(data: Array) -> tuple[int, int]:
    """From the header alone: a few bytes can promise gigabytes of pixels."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Image.open(io.BytesIO(data.data), formats=CODECS).size
    except Image.DecompressionBombError as error:
        raise InputError("the picture is larger than 8K") from error
    except Exception as error:  # each codec's parser fails in its own way
        raise InputError(UNREADABLE) from error
