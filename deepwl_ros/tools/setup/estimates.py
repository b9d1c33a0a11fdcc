"""What a recording says of the mounting."""

from dataclasses import dataclass

LARGEST_ANGLE_ERROR = 0.5  # degrees


class CannotTell(Exception):
    """The recording does not hold the answer. The message says what to drive or measure."""


@dataclass(frozen=True)
class Estimate:
    value: float
    uncertainty: float  # the truth is within this, about nineteen times in twenty


@dataclass(frozen=True)
class MountingEstimate:
    """In degrees, but for the delay in seconds."""

    roll: Estimate
    pitch: Estimate
    wobble: float  # of the view about the attitude that the node would use, nine times in ten
    method: str
    delay: Estimate | None = None
