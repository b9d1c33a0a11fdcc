"""Video files, read in order. Stamps come from the frames, as stated rates are often false."""

from collections.abc import Container, Iterator
from pathlib import Path

import av
import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.readers.frame import NANOSECONDS, STILLS_PER_SECOND, Frame


def read_video(path: Path, wanted: Container[int]) -> Iterator[Frame]:
    try:
        # FFmpeg would take the "12" of a relative "12:30.mp4" for a protocol.
        with av.open(str(path.resolve())) as container:
            if not container.streams.video:
                raise InputError(f"{path} has no video stream; name a video")
            for index, frame in enumerate(container.decode(video=0)):
                if index in wanted:
                    yield _frame(frame, index)
    except av.FFmpegError as error:
        raise InputError(
            f"cannot read video {path}: {error.strerror}; copy or record it again"
        ) from error


def _frame(frame: av.VideoFrame, index: int) -> Frame:
    name = f"{index:06d}"
    stamp = None if frame.time is None else round(frame.time * NANOSECONDS)
    time = index / STILLS_PER_SECOND if frame.time is None else frame.time
    if frame.is_corrupt:
        # The decoder fills in what is missing, and a line found there would be invented.
        return Frame(name, index, time, None, stamp, fault="the video frame is damaged")
    upright = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
    return Frame(name, index, time, np.ascontiguousarray(upright), stamp)
