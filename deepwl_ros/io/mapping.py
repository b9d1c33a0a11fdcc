"""A recording's results, placed on the map by its GPS and heading."""

from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.shoreline import Piece, Shoreline
from deepwl_ros.io.navigation import Navigation, on_bags_clock
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.pipeline import Result


class ShoreMapper:
    def __init__(self, navigation: Navigation, settings: Settings) -> None:
        self.navigation, self._settings = navigation, settings
        track, heading = navigation.track, navigation.heading
        self._shore = Shoreline(track, heading, navigation.antenna) if track and heading else None
        self._has_metres, self._fault = False, ""

    def add(self, frame: Frame, result: Result) -> None:
        self._fault = result.fault or self._fault
        if self._shore and result.ranges and not result.fault:
            self._has_metres = True
            time = on_bags_clock(frame.stamp_ns, frame.time) - self._settings.camera_delay
            self._shore.add(time, result.ranges)

    def pieces(self) -> list[Piece]:
        return self._shore.pieces() if self._shore else []

    @property
    def lack(self) -> str:
        """Why there can be no shoreline, if that is known before any frame."""
        if not self._shore:
            return self.navigation.why_no_track or self.navigation.why_no_heading
        if not self._settings.wants_metres:
            return "the camera's mounting is not given; add --params-file or --camera-height"
        return ""

    @property
    def why_empty(self) -> str:
        fault = "" if self._has_metres else self._fault
        return self.lack or fault or "no bank was seen within range_max while the GPS had a fix"
