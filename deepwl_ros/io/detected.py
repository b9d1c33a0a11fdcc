"""A recording's frames with their waterlines, as the node would have found them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from deepwl_ros.core.result import NOTHING_SEEN, Waterline
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.stream import Stream
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame


class FrameDetector:
    def __init__(self, detector: Detector) -> None:
        self._stream = Stream(detector, detector.settings.freeze_timeout)

    def __call__(self, frame: Frame) -> tuple[Frame, Waterline]:
        """The frame comes back with a `fault` if the camera has frozen."""
        if frame.image is None:
            return frame, NOTHING_SEEN
        if frame.is_still:
            return frame, self._stream.detector.detect(frame.image)
        stamp = frame.stamp_or_time_ns / NANOSECONDS
        waterline, fault = self._stream.detect(frame.image, stamp, frame.time)
        return replace(frame, fault=fault), waterline


def read_ahead(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Decode the next frame while the caller works on this one."""
    source = iter(frames)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, source, None)
        while (frame := coming.result()) is not None:
            coming = reader.submit(next, source, None)
            yield frame
