"""Video files, read in order. Stamps come from the frames, as stated rates are often false."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.reduced import Reduced, Size, WorkingSize
from deepwl_ros.io.readers.frame import NANOSECONDS, STILLS_PER_SECOND, Frame
from deepwl_ros.io.readers.sampling import Sampling
from deepwl_ros.io.video.bitstream import FrameNumbers, units_of
from deepwl_ros.io.video.decoder import to_bgr


def read_video(path: Path, sampling: Sampling) -> Iterator[Frame]:
    try:
        # FFmpeg would take the "12" of a relative "12:30.mp4" for a protocol.
        with av.open(str(path.resolve())) as container:
            if not container.streams.video:
                raise InputError(f"{path} has no video stream; name a video")
            for index, time, picture in _taken(container, sampling):
                frame = _frame(index, time, picture, sampling.working)
                yield replace(frame, total=_length(container, index, time))
    except av.FFmpegError as error:
        raise InputError(
            f"cannot read video {path}: {error.strerror}; copy or record it again"
        ) from error


def _length(container: av.container.InputContainer, index: int, time: float | None) -> int | None:
    """In frames, at their pace so far. A container with a false rate has a false count too."""
    elapsed = (time or 0) - (container.start_time or 0) / av.time_base
    if not (index and container.duration and elapsed > 0):
        return None
    return max(index + 1, round(index * container.duration / av.time_base / elapsed))


def _taken(
    container: av.container.InputContainer, sampling: Sampling
) -> Iterator[tuple[int, float | None, av.VideoFrame | None]]:
    """Each wanted frame's index, time and picture."""
    stream = container.streams.video[0]
    if stream.codec_context.name == "mjpeg":
        # This decoder marks no frame as corrupt.
        stream.codec_context.options = {"err_detect": "explode"}
        # No frame is built on another, so one that is not wanted needs no decoding.
        for index, packet in enumerate(each for each in container.demux(stream) if each.size):
            if sampling.takes(index, _time_of(packet)):
                yield from ((index, *each) for each in _pictures(stream, [packet]))
        return
    for index, (time, picture) in enumerate(_pictures(stream, container.demux(stream))):
        if sampling.takes(index, time):
            yield index, time, picture


def _time_of(packet: "av.Packet[Any]") -> float | None:
    return None if packet.pts is None else float(packet.pts * packet.time_base)


def _pictures(
    stream: av.VideoStream, packets: "Iterable[av.Packet[Any]]"
) -> Iterator[tuple[float | None, av.VideoFrame | None]]:
    """Each frame's time, and its picture unless that is damaged.

    The decoder fills in what is missing, and a line found there would be invented. Later frames
    are built on the damaged one, up to the next key frame.
    """
    is_whole, follows_on = True, _loss_check(stream)
    for packet in packets:
        is_whole &= follows_on(packet)
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            is_whole = False
            yield _time_of(packet), None
            continue
        for frame in frames:
            is_whole = (is_whole or frame.key_frame) and not frame.is_corrupt
            yield frame.time, frame if is_whole else None


def _loss_check(stream: av.VideoStream) -> "Callable[[av.Packet[Any]], bool]":
    """A video that was recorded over a network may lack packets. H.264 decodes on regardless."""
    if stream.codec_context.name != "h264":
        return lambda _: True
    numbers, to_annex_b = FrameNumbers(), av.BitStreamFilterContext("h264_mp4toannexb", stream)

    def follows_on(packet: "av.Packet[Any]") -> bool:
        try:
            # The filter takes a packet for its own, so it is given a copy.
            copies = to_annex_b.filter(av.Packet(bytes(packet))) if packet.size else []
        except av.InvalidDataError:
            return False
        return all(numbers.follows_on(units_of(bytes(each))) for each in copies)

    return follows_on


def _frame(
    index: int, time: float | None, picture: av.VideoFrame | None, working: WorkingSize
) -> Frame:
    name, stamp = f"{index:06d}", None if time is None else round(time * NANOSECONDS)
    time = index / STILLS_PER_SECOND if time is None else time
    if picture is None:
        return Frame(name, index, time, None, stamp, fault="the video frame is damaged")
    return Frame(name, index, time, _upright(picture, working), stamp)


def _upright(frame: av.VideoFrame, working: WorkingSize) -> Reduced:
    """Turned and mirrored as a player shows it."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Reduced.of((frame.width, frame.height), partial(to_bgr, frame), working)
    # A pixel at x, y is shown at a x + c y, b x + d y.
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)

    def shown(size: Size) -> Array:
        image = to_bgr(frame, size[::-1] if sideways else size)
        image = cv2.transpose(image) if sideways else image
        return np.ascontiguousarray(image[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1])

    stored = (frame.width, frame.height)
    return Reduced.of(stored[::-1] if sideways else stored, shown, working)
