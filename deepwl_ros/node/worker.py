"""The thread that decodes and detects. It owns no ROS entity, and publishes nothing."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from deepwl_ros.core.reduced import Reduced, WorkingSize
from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.node.mailbox import Mailbox
from deepwl_ros.pipeline import Detection, Pipeline


@dataclass(frozen=True)
class RawFrame:
    decode: Callable[[WorkingSize], Reduced]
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
        self._mailbox: Mailbox[RawFrame] = Mailbox()
        self._finished: deque[Detected] = deque()
        self._thread = threading.Thread(target=self._work, name="detector")
        self._busy_since: float | None = None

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
            picture = frame.decode(self._pipeline.working_size)
            detection = self._pipeline.detect(picture.image, frame.info, picture.size)
            return Detected(frame.stamp_ns, detection, picture)
        except Exception as error:  # whatever a frame holds, the next one is still served
            fault = "bad frame: " + " ".join(str(error).split())
            return Detected(frame.stamp_ns, Detection(frame.info, fault=fault))
