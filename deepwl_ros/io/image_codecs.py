"""sensor_msgs Image and CompressedImage to BGR, for the node and the bag reader alike."""

import io
import warnings
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PIL import Image

from deepwl_ros.core.bit_depth import to_8_bits
from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_size
from deepwl_ros.core.pictures import UNREADABLE, decode_picture
from deepwl_ros.io.row_step import step_fault

CODECS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
NOT_A_PICTURE = "is not a camera picture that can be read; use a colour or mono topic"


@dataclass(frozen=True)
class Layout:
    channels: int
    to_bgr: int | None
    bits: int = 8
    rows_per_row: float = 1.0  # planar formats keep their colour in further rows
    even: bool = False  # whether pairs of pixels share their colour


_PLAIN = {
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # ROS names a mosaic by its first row, OpenCV by its second.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
LAYOUTS = {
    **{f"{name}{bits}": Layout(*plain, bits) for name, plain in _PLAIN.items() for bits in (8, 16)},
    "8uc1": Layout(*_PLAIN["mono"]),
    "8uc3": Layout(*_PLAIN["bgr"]),
    "8uc4": Layout(*_PLAIN["bgra"]),
    **dict.fromkeys(["yuv422", "uyvy"], Layout(2, cv2.COLOR_YUV2BGR_UYVY, even=True)),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], Layout(2, cv2.COLOR_YUV2BGR_YUY2, even=True)),
    "nv12": Layout(1, cv2.COLOR_YUV2BGR_NV12, rows_per_row=1.5, even=True),
    "nv21": Layout(1, cv2.COLOR_YUV2BGR_NV21, rows_per_row=1.5, even=True),
}


def decode_message(message: Any) -> Array:
    """Takes rclpy's messages and those of rosbags."""
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        return _decode_compressed(data, message.format)
    layout = LAYOUTS.get(message.encoding.lower())
    if layout is None:
        raise InputError(f"encoding {message.encoding!r} {NOT_A_PICTURE}")
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    rows, row_bytes = height * layout.rows_per_row, width * layout.channels * layout.bits // 8
    if layout.even and (width % 2 or rows % 1):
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
    return _to_bgr(pixels.reshape(int(rows), width, layout.channels), layout)


def _to_bgr(pixels: Array, layout: Layout) -> Array:
    return to_8_bits(pixels if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr))


def _decode_compressed(data: Array, description: str) -> Array:
    """image_transport describes its frames as "ENCODING; CODEC compressed ENCODING"."""
    encoding = description.split(";")[0].strip().lower()
    if encoding in ("16uc1", "32fc1"):
        raise InputError(f"encoding {encoding!r} {NOT_A_PICTURE}")
    mosaic = LAYOUTS.get(encoding) if encoding.startswith("bayer") else None
    colour = cv2.IMREAD_ANYCOLOR if mosaic else cv2.IMREAD_COLOR
    check_size(*_stated_size(data))
    image = decode_picture(data, colour | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION)
    return _to_bgr(image, mosaic if mosaic and image.ndim == 2 else LAYOUTS["bgr8"])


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
