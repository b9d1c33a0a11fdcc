"""What the boat's sensors say, as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass

from deepwl_ros.core.errors import InputError


@dataclass(frozen=True)
class ImuSample:
    """The IMU's axes are x forward, y left and z up. What it does not measure is None."""

    time: float  # seconds, on the clock that stamps the frames
    orientation: Sequence[float] | None  # a quaternion: x, y, z, w
    acceleration: Sequence[float] | None = None  # with gravity: (0, 0, 9.81) at rest
    angular_velocity: Sequence[float] | None = None  # radians a second
    frame_id: str = ""

    def __post_init__(self) -> None:
        for name, length in (("orientation", 4), ("acceleration", 3), ("angular_velocity", 3)):
            if (values := getattr(self, name)) is not None:
                if len(values) != length:
                    raise InputError(f"{name} has {len(values)} numbers; it must have {length}")
                # A copy, because drivers fill one array again and again.
                object.__setattr__(self, name, tuple(values))


@dataclass(frozen=True)
class FrameInfo:
    """When a frame was taken and when it came. Times are in seconds."""

    time: float | None  # its stamp; None for a single picture, which belongs to no sequence
    arrival: float  # on a clock that never stops or jumps
    age: float | None = None  # from its stamp to its arrival, if that is known
    frame_id: str = ""

    @property
    def arrival_in_sequence(self) -> float | None:
        return None if self.time is None else self.arrival
