"""The thread that decodes and detects. It owns no ROS entity, and publishes nothing."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.io.image_codecs import reduce_message
from deepwl_ros.io.typestore import typestore
from deepwl_ros.node.mailbox import Mailbox
from deepwl_ros.pipeline import Detection, Pipeline


@dataclass(frozen=True)
class RawFrame:
    kind: str
    data: bytes  # still serialised
    stamp_ns: int
    info: FrameInfo


@dataclass(frozen=True)
class Detected:
    stamp_ns: int
    detection: Detection
    picture: Reduced | None = None


class DetectionWorker:
    """`wake` is called from the worker's thread when there is something to `collect`."""

    def __init__(self, pipeline: Pipeline, wake: Callable[[], None]) -> None:
        self._pipeline, self._wake = pipeline, wake
        self._types = typestore()
        self._mailbox: Mailbox[RawFrame] = Mailbox()
        self._finished: deque[Detected] = deque()
        self._thread = threading.Thread(target=self._work, name="detector")
        self._busy_since: float | None = None
        self._frame_id = ""  # the last that could be read

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._mailbox.close()
        self._thread.join()

    def submit(self, frame: RawFrame) -> bool:
        """Whether it took the place of a frame that was still waiting."""
        return self._mailbox.put(frame)

    def collect(self) -> Iterator[Detected]:
        while self._finished:
            yield self._finished.popleft()

    def busy_for(self) -> float:
        """Seconds spent on the present frame."""
        since = self._busy_since
        return 0.0 if since is None else time.monotonic() - since

    def _work(self) -> None:
        while (frame := self._mailbox.take()) is not None:
            self._busy_since = time.monotonic()
            self._finished.append(self._detect(frame))
            self._busy_since = None
            self._wake()

    def _detect(self, frame: RawFrame) -> Detected:
        try:
            # Unlike rclpy's, this leaves the pixels where they are.
            message: Any = self._types.deserialize_cdr(frame.data, frame.kind)
            self._frame_id = message.header.frame_id
            picture = reduce_message(message, self._pipeline.working_size)
            detection = self._pipeline.detect(picture.image, self._info(frame), picture.size)
            return Detected(frame.stamp_ns, detection, picture)
        except Exception as error:  # whatever a frame holds, the next one is still served
            fault = "bad frame: " + " ".join(str(error).split())
            return Detected(frame.stamp_ns, Detection(self._info(frame), fault=fault))

    def _info(self, frame: RawFrame) -> FrameInfo:
        return replace(frame.info, frame_id=self._frame_id)
