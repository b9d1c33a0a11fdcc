"""Pictures as a camera driver would send them, in each encoding."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import Any

import av
import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.core.reduced import Size
from deepwl_ros.io.pixel_layouts import LAYOUTS, Layout
from deepwl_ros.io.readers.topics import COMPRESSED, RAW

JPEG_QUALITY = 80  # usual for a USB camera
# As a camera's chip encodes: with no reordering, and a key frame every half second.
_LIVE = {"tune": "zerolatency", "preset": "veryfast", "g": "15"}
VIDEO_ENCODERS = {
    "h264": ("libx264", _LIVE),
    "h265": ("libx265", _LIVE | {"x265-params": "log-level=none"}),
}
# One of each kind that costs differently.
ENCODINGS = (
    *("jpeg", "png", *VIDEO_ENCODERS, "bgr8", "rgb8", "bgra8", "mono8"),
    *("rgb16", "mono16", "bayer_rggb8", "bayer_rggb16", "yuyv", "nv12"),
)
FROM_BGR = {
    cv2.COLOR_GRAY2BGR: cv2.COLOR_BGR2GRAY,
    cv2.COLOR_RGB2BGR: cv2.COLOR_BGR2RGB,
    cv2.COLOR_BGRA2BGR: cv2.COLOR_BGR2BGRA,
    cv2.COLOR_RGBA2BGR: cv2.COLOR_BGR2RGBA,
}


def check_encoding(encoding: str, size: Size) -> None:
    if encoding not in (*ENCODINGS, *LAYOUTS):
        raise InputError(f"cannot send {encoding!r}; use one such as {', '.join(ENCODINGS)}")
    shares_colour = encoding in VIDEO_ENCODERS or (encoding in LAYOUTS and LAYOUTS[encoding].order)
    if shares_colour and (size[0] % 2 or size[1] % 2):
        raise InputError(f"a {encoding} frame cannot be {size[0]}x{size[1]}; give even sides")


def message_type(encoding: str) -> str:
    return RAW if encoding in LAYOUTS else COMPRESSED


def encode(images: Iterable[Array], encoding: str) -> Iterator[dict[str, Any]]:
    """The fields of each message, but for its header."""
    if encoding in VIDEO_ENCODERS:
        for data, _ in encode_video(images, *VIDEO_ENCODERS[encoding]):
            yield {"format": encoding, "data": np.frombuffer(data, np.uint8)}
        return
    for image in images:
        if encoding not in LAYOUTS:
            options = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if encoding == "jpeg" else []
            yield {"format": encoding, "data": cv2.imencode(f".{encoding}", image, options)[1]}
            continue
        layout, (width, height) = LAYOUTS[encoding], size_of(image)
        pixels = _pixels(image, layout)
        if layout.bits == 16:
            pixels = pixels.astype("<u2") * np.uint16(257)
        yield {
            "width": width,
            "height": height,
            "encoding": encoding,
            "is_bigendian": 0,
            "step": pixels[0].nbytes,
            "data": pixels.ravel().view(np.uint8),
        }


def encode_video(
    images: Iterable[Array], encoder: str, options: dict[str, str]
) -> Iterator[tuple[bytes, int]]:
    """Each packet, with the index of its picture."""
    codec = av.CodecContext.create(encoder, "w")
    assert isinstance(codec, av.VideoCodecContext)
    codec.pix_fmt, codec.time_base, codec.options = "yuv420p", Fraction(1, 30), dict(options)
    for index, image in enumerate(chain(images, [None])):
        frame = None
        if image is not None:
            frame = av.VideoFrame.from_ndarray(image, format="bgr24")
            frame.pts = index
            if not index:
                codec.width, codec.height = size_of(image)
        yield from ((bytes(packet), packet.pts or 0) for packet in codec.encode(frame))


def _pixels(image: Array, layout: Layout) -> Array:
    height = len(image)
    if layout.is_mosaic:
        mosaic = np.empty(image.shape[:2], np.uint8)
        for (row, column), colour in zip(np.ndindex(2, 2), layout.order, strict=True):
            mosaic[row::2, column::2] = image[row::2, column::2, "bgr".index(colour)]
        return mosaic
    if not layout.is_yuv:
        return image if layout.to_bgr is None else cv2.cvtColor(image, FROM_BGR[layout.to_bgr])
    luma, chroma = np.split(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), [height])
    planes = dict(zip("uv", chroma.reshape(2, height // 2, -1), strict=True))
    pairs = np.dstack([planes[name] for name in layout.order.replace("y", "")])
    pairs = pairs.reshape(height // 2, -1)
    if layout.channels == 1:
        return np.vstack([luma, pairs])
    return np.dstack([luma, pairs.repeat(2, axis=0)][:: 1 if layout.order[0] == "y" else -1])
