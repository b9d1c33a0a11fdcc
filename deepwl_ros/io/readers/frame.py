"""A frame from a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.reduced import Reduced

NANOSECONDS = 1_000_000_000
STILLS_PER_SECOND = 10


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * NANOSECONDS + int(stamp.nanosec)


def stamp_of(header: Any) -> int:
    return nanoseconds(header.stamp)


class SensorMessage(NamedTuple):
    kind: str
    message: Any
    time: float


@dataclass(frozen=True)
class Frame:
    name: str
    index: int  # among all frames of the source, sampled or not
    time: float  # seconds on the recording's own clock, for playing it back
    picture: Reduced | None  # None for a bad frame of a bag or video, which `fault` explains
    stamp_ns: int | None = None
    frame_id: str = "camera"
    fault: str = ""
    is_still: bool = False  # a picture from a folder, which has nothing to do with the last
    topic: str = ""
    # A bag's other messages, each given with one frame.
    sensor_messages: Sequence[SensorMessage] = ()
    total: int | None = None  # about how many frames the source has, for showing progress

    @cached_property
    def image(self) -> Array | None:
        """BGR, in full. That is a second decoding if `picture` is reduced."""
        return self.picture.full() if self.picture else None

    @property
    def stamp_or_time_ns(self) -> int:
        """For a message header. Stills are a second apart, which is too long to track across."""
        if self.is_still:
            return self.index * NANOSECONDS
        return round(self.time * NANOSECONDS) if self.stamp_ns is None else self.stamp_ns
