"""How far a JPEG can shrink as it decodes, and whether it has lost data.

OpenCV fills a gap, and what it invents looks like calm water. FFmpeg refuses such a picture, but is
too slow to ask about every frame. So it is asked only when the picture shows a sign of loss.
"""

import struct

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.reduced import WorkingSize

START, END = b"\xff\xd8", b"\xff\xd9"
SCAN, BASELINE, PROGRESSIVE = b"\xda", b"\xc0", b"\xc2"
FILL = 128  # the grey of a block with no data
# Pixels at each reduction. In full it is half a block, as colour bleeds over a block's border.
PATCHES = {1: 4, 2: 2, 4: 2}
UNWRITTEN = bytes(16)


def reduction(data: Array, working: WorkingSize) -> int:
    """Only a factor that divides both sides, so that the picture still ends at the frame's edge."""
    if data[:2].tobytes() != START:
        return 1
    jpeg = data.tobytes()
    segments, _ = _header(jpeg)
    frame = segments.get(BASELINE) or segments.get(PROGRESSIVE, b"")
    height, width = struct.unpack(">xHH", frame[:5].ljust(5, b"\0"))
    # Reducing would smooth away the weave that shows an unwritten end.
    if not width * height or jpeg.endswith(UNWRITTEN, 0, jpeg.rfind(END)):
        return 1
    most = min(np.divide((width, height), working((width, height))))
    return max(each for each in PATCHES if each <= most and width % each == height % each == 0)


def has_lost_data(data: Array, image: Array, factor: int = 1) -> bool:
    """`image` is what OpenCV made of `data`, reduced by `factor`."""
    if data[:2].tobytes() != START:
        return False
    jpeg, patch = data.tobytes(), PATCHES[factor]
    markers, scan = _header(jpeg)
    end = jpeg.rfind(END)
    if end < scan:
        return True
    # Zeros are padding, or a flat area, or the unwritten end of a buffer, which decodes as a weave.
    if jpeg.endswith(UNWRITTEN, 0, end) and np.ptp(image[-patch:, -patch:], axis=(0, 1)).any():
        return not _decodes_strictly(jpeg[:end].rstrip(b"\0") + UNWRITTEN[:2] + END)
    # A progressive picture loses detail everywhere, and shows no fill.
    return (PROGRESSIVE in markers or _has_fill(image, patch)) and not _decodes_strictly(jpeg)


def _header(jpeg: bytes) -> tuple[dict[bytes, bytes], int]:
    """Its segments by marker, and its length. One may hold a thumbnail, with more markers."""
    segments, at = {}, len(START)
    while jpeg[at : at + 1] == b"\xff" and (marker := jpeg[at + 1 : at + 2]) not in (SCAN, b"\xff"):
        start, at = at + 4, at + 2 + int.from_bytes(jpeg[at + 2 : at + 4], "big")
        segments[marker] = jpeg[start:at]
    return segments, at


def _has_fill(image: Array, patch: int) -> bool:
    """The fill runs to the right edge, which EXIF may have turned into any other."""
    turned = image.swapaxes(0, 1)
    for edge in (image[:, :patch], image[:, -patch:], turned[:, :patch], turned[:, -patch:]):
        grey = (edge == FILL).reshape(len(edge), -1).all(axis=1)
        if grey[-1] or np.convolve(grey, np.ones(patch)).max() == patch:
            return True
    return False


def _decodes_strictly(jpeg: bytes) -> bool:
    import av

    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.options = {"err_detect": "explode"}
    try:
        return bool(decoder.decode(av.Packet(jpeg)) or decoder.decode(None))
    except av.FFmpegError:
        return False
