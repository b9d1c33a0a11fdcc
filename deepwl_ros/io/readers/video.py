"""Video files, read in order. Stamps come from the frames, as stated rates are often false."""

from collections.abc import Container, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.readers.frame import NANOSECONDS, STILLS_PER_SECOND, Frame


def read_video(path: Path, wanted: Container[int]) -> Iterator[Frame]:
    try:
        # FFmpeg would take the "12" of a relative "12:30.mp4" for a protocol.
        with av.open(str(path.resolve())) as container:
            if not container.streams.video:
                raise InputError(f"{path} has no video stream; name a video")
            for index, (time, picture) in enumerate(_pictures(container)):
                if index in wanted:
                    yield _frame(index, time, picture)
    except av.FFmpegError as error:
        raise InputError(
            f"cannot read video {path}: {error.strerror}; copy or record it again"
        ) from error


def _pictures(
    container: av.container.InputContainer,
) -> Iterator[tuple[float | None, av.VideoFrame | None]]:
    """Each frame's time, and its picture unless that is damaged.

    The decoder fills in what is missing, and a line found there would be invented. Later frames
    are built on the damaged one, up to the next key frame.
    """
    stream, is_whole = container.streams.video[0], True
    if stream.codec_context.name == "mjpeg":
        # This decoder marks no frame as corrupt.
        stream.codec_context.options = {"err_detect": "explode"}
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            is_whole = False
            yield None if packet.pts is None else float(packet.pts * packet.time_base), None
            continue
        for frame in frames:
            is_whole = (is_whole or frame.key_frame) and not frame.is_corrupt
            yield frame.time, frame if is_whole else None


def _frame(index: int, time: float | None, picture: av.VideoFrame | None) -> Frame:
    name, stamp = f"{index:06d}", None if time is None else round(time * NANOSECONDS)
    time = index / STILLS_PER_SECOND if time is None else time
    if picture is None:
        return Frame(name, index, time, None, stamp, fault="the video frame is damaged")
    return Frame(name, index, time, _upright(picture), stamp)


def _upright(frame: av.VideoFrame) -> Array:
    """BGR, turned and mirrored as a player shows it."""
    image: Array = frame.to_ndarray(format="bgr24")
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return image
    # A pixel at x, y is shown at a x + c y, b x + d y.
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)
    if abs(b) > abs(a):
        image, a, d = cv2.transpose(image), c, b
    return np.ascontiguousarray(image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])
