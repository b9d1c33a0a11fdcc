"""JPEGs that have lost data. OpenCV fills the gap, and what it invents looks like calm water.

FFmpeg refuses such a picture, but is too slow to ask about every frame. So it is asked only when
the picture shows a sign of loss.
"""

import numpy as np

from deepwl_ros.core.imaging import Array

START, END = b"\xff\xd8", b"\xff\xd9"
SCAN, PROGRESSIVE = b"\xda", b"\xc2"
FILL = 128  # the grey of a block with no data
PATCH = 4  # pixels: half a block, as colour bleeds over a block's border
UNWRITTEN = bytes(16)


def has_lost_data(data: Array, image: Array) -> bool:
    """`image` is what OpenCV made of `data`."""
    if data[:2].tobytes() != START:
        return False
    jpeg = data.tobytes()
    markers, scan = _header(jpeg)
    end = jpeg.rfind(END)
    if end < scan:
        return True
    # Zeros are padding, or a flat area, or the unwritten end of a buffer, which decodes as a weave.
    if jpeg.endswith(UNWRITTEN, 0, end) and np.ptp(image[-PATCH:, -PATCH:], axis=(0, 1)).any():
        return not _decodes_strictly(jpeg[:end].rstrip(b"\0") + UNWRITTEN[:2] + END)
    # A progressive picture loses detail everywhere, and shows no fill.
    return (PROGRESSIVE in markers or _has_fill(image)) and not _decodes_strictly(jpeg)


def _header(jpeg: bytes) -> tuple[list[bytes], int]:
    """Its markers and its length. A segment may hold a thumbnail, with markers of its own."""
    markers, at = [], len(START)
    while jpeg[at : at + 1] == b"\xff" and (marker := jpeg[at + 1 : at + 2]) not in (SCAN, b"\xff"):
        markers.append(marker)
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4], "big")
    return markers, at


def _has_fill(image: Array) -> bool:
    """The fill runs to the right edge, which EXIF may have turned into any other."""
    turned = image.swapaxes(0, 1)
    for edge in (image[:, :PATCH], image[:, -PATCH:], turned[:, :PATCH], turned[:, -PATCH:]):
        grey = (edge == FILL).reshape(len(edge), -1).all(axis=1)
        if grey[-1] or np.convolve(grey, np.ones(PATCH)).max() == PATCH:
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
