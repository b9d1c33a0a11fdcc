"""The encodings of a raw frame, and their conversion to BGR. A frame shrinks before it converts."""

from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.bit_depth import to_8_bits
from deepwl_ros.core.imaging import Array, resize, size_of
from deepwl_ros.core.reduced import Size


@dataclass(frozen=True)
class Layout:
    channels: int
    to_bgr: int | None
    order: str = ""  # of the colours that neighbouring pixels share among them
    bits: int = 8

    @property
    def is_mosaic(self) -> bool:
        return "g" in self.order

    @property
    def is_yuv(self) -> bool:
        return "u" in self.order

    @property
    def rows_per_row(self) -> float:
        """Planar formats keep their colour in further rows."""
        return 1.5 if self.is_yuv and self.channels == 1 else 1.0


_PLAIN = {
    "mono": (1, cv2.COLOR_GRAY2BGR, ""),
    "bgr": (3, None, ""),
    "rgb": (3, cv2.COLOR_RGB2BGR, ""),
    "bgra": (4, cv2.COLOR_BGRA2BGR, ""),
    "rgba": (4, cv2.COLOR_RGBA2BGR, ""),
    # ROS names a mosaic by its first row, OpenCV by its second.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR, "rggb"),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR, "bggr"),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR, "gbrg"),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR, "grbg"),
}
LAYOUTS = {
    **{f"{name}{bits}": Layout(*plain, bits) for name, plain in _PLAIN.items() for bits in (8, 16)},
    "8uc1": Layout(*_PLAIN["mono"]),
    "8uc3": Layout(*_PLAIN["bgr"]),
    "8uc4": Layout(*_PLAIN["bgra"]),
    **dict.fromkeys(["yuv422", "uyvy"], Layout(2, cv2.COLOR_YUV2BGR_UYVY, "uyvy")),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], Layout(2, cv2.COLOR_YUV2BGR_YUY2, "yuyv")),
    "nv12": Layout(1, cv2.COLOR_YUV2BGR_NV12, "uv"),
    "nv21": Layout(1, cv2.COLOR_YUV2BGR_NV21, "vu"),
}


def to_bgr(pixels: Array, layout: Layout, size: Size) -> Array:
    """From (rows, width, channels), at `size` or else in full. A smaller `size` must be even."""
    height, width = int(len(pixels) / layout.rows_per_row), pixels.shape[1]
    if not layout.order:
        pixels = resize(pixels, size)
    elif 2 * size[0] <= width and height % 2 == width % 2 == 0:
        shrink = _shrink_mosaic if layout.is_mosaic else _shrink_yuv
        return to_8_bits(shrink(pixels, layout.order, size))
    return to_8_bits(pixels if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr))


def _shrink_mosaic(pixels: Array, order: str, size: Size) -> Array:
    """Each square of four pixels already holds every colour."""
    pairs = pixels.reshape(len(pixels), -1, 2)
    planes = [plane for row in (0, 1) for plane in cv2.split(resize(pairs[row::2], size))]
    green = cv2.addWeighted(planes[order.index("g")], 0.5, planes[order.rindex("g")], 0.5, 0)
    return cv2.merge([planes[order.index("b")], green, planes[order.index("r")]])


def _shrink_yuv(pixels: Array, order: str, size: Size) -> Array:
    """By way of a small NV12 frame."""
    if "y" in order:
        luma, chroma = cv2.extractChannel(pixels, order.index("y")), pixels
    else:
        luma, chroma = np.split(pixels, [len(pixels) * 2 // 3])
    chroma = chroma.reshape(len(chroma), size_of(luma)[0] // 2, len(order))
    planes = cv2.split(resize(chroma, (size[0] // 2, size[1] // 2)))
    uv = cv2.merge([planes[order.index("u")], planes[order.index("v")]])
    return cv2.cvtColorTwoPlane(resize(luma, size), uv, cv2.COLOR_YUV2BGR_NV12)
