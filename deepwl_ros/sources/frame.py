"""A frame from a recording."""

from dataclasses import dataclass

from deepwl_ros.detection.imaging import Array

NANOSECONDS = 1_000_000_000
STILLS_PER_SECOND = 10


@dataclass(frozen=True)
class Frame:
    name: str
    index: int  # among all frames of the source, sampled or not
    time: float  # seconds on the recording's own clock, for playing it back
    image: Array | None  # BGR; None for a bad frame of a bag or video, which `fault` explains
    stamp_ns: int | None = None
    frame_id: str = "camera"
    fault: str = ""
