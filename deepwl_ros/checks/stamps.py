"""Whether the frames' stamps agree with when the frames arrive."""

from deepwl_ros.core.sensors import FrameInfo

LONGEST_STANDSTILL = 0.2  # seconds: a coarse clock may give a few frames one stamp
MOST_REPEATS = 12  # of a stamp, for when the frames' arrival is not known
OLDEST = 0.75  # seconds
# No buffer holds a frame for an hour. Such stamps come from a recording, or a device's own clock.
OTHER_CLOCK = 3600.0


class StampCheck:
    def __init__(self) -> None:
        self._first_with_stamp: FrameInfo | None = None
        self._repeats = 0

    def fault(self, frame: FrameInfo, newest_imu: float | None) -> str:
        """`newest_imu` is the stamp of the last IMU sample that has come."""
        if frame.time is None:
            return ""
        first = self._first_with_stamp
        if first is None or first.time != frame.time:
            first = self._first_with_stamp = frame
        self._repeats = 0 if first is frame else self._repeats + 1
        if frame.arrival - first.arrival > LONGEST_STANDSTILL or self._repeats > MOST_REPEATS:
            return (
                f"the frames' stamps stand still at {frame.time:.3f} s; "
                "make the camera driver stamp each frame with the time it was taken"
            )
        age = frame.age
        if age is None:
            return ""
        if abs(age) > OTHER_CLOCK:
            age = 0.0 if newest_imu is None else max(0.0, newest_imu - frame.time)
        if OLDEST < age < OTHER_CLOCK:
            return (
                f"frames are {age:.1f} s old when they arrive; shorten the camera's buffer, "
                "synchronise the clocks, or set use_sim_time to play a recording"
            )
        if age < -OLDEST:
            return (
                f"frames are stamped {-age:.1f} s in the future; "
                "synchronise the camera's clock with this computer's"
            )
        return ""
