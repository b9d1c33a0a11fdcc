"""Frames, IMU samples and a calibration in; one `Result` out. It needs no ROS.

The node and the commands are shells about this, which is why they agree.
"""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from deepwl_ros.checks import gravity
from deepwl_ros.checks.blindness import Blindness
from deepwl_ros.checks.calibration import calibration_fault
from deepwl_ros.checks.frozen import FROZEN, FreezeCheck
from deepwl_ros.checks.horizon import HorizonCheck, without_clear
from deepwl_ros.checks.near_land import FILLS_VIEW, NearLand
from deepwl_ros.checks.rate import RateCheck
from deepwl_ros.checks.sources import SourceCheck
from deepwl_ros.checks.stamps import StampCheck
from deepwl_ros.checks.view import height_fault, why_unknown
from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_frame, size_of
from deepwl_ros.core.reduced import Size
from deepwl_ros.core.result import Status, Waterline
from deepwl_ros.core.sensors import FrameInfo, ImuSample
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.detector import Detector, Scouted
from deepwl_ros.geometry.attitude import AttitudeHistory
from deepwl_ros.geometry.calibration_file import CalibrationFile
from deepwl_ros.geometry.calibrations import Calibrations
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.clearance import (
    Clearance,
    FreeWater,
    SteadyClearance,
    free_water,
    shows_way_ahead,
)
from deepwl_ros.geometry.mounting import Mounting, Transforms
from deepwl_ros.geometry.pose import UP
from deepwl_ros.geometry.ranges import Ranges, longest_range, measure
from deepwl_ros.geometry.upright import turned_image, turned_viewpoint, turned_waterline
from deepwl_ros.geometry.viewpoint import Viewpoint


@dataclass(frozen=True)
class Result:
    waterline: Waterline | None  # None if there was no picture
    ranges: Ranges | None = None  # these two are None with no mounting
    clearance: Clearance | None = None
    blind: bool = False  # stop the boat, and pass on no ranges
    fault: str = ""  # what is wrong and how to mend it
    warning: str = ""
    blocked: bool = False  # something very near fills the view, and its last ranges are repeated
    viewpoint: Viewpoint | None = None  # of the frame as it was sent, if the sensors gave one


@dataclass(frozen=True)
class Detection:
    """A frame's result in pixels, which waits for no other sensor."""

    frame: FrameInfo
    waterline: Waterline | None = None  # in the frame as it was sent; None if there was no picture
    fault: str = ""  # what is wrong with the picture
    has_lasted: bool = False  # the fault took time to recognise, so it is more than one bad frame
    turns: int = 0  # quarter turns that set the frame upright


@dataclass(frozen=True)
class _Metres:
    ranges: Ranges
    fault: str
    water: FreeWater = field(default_factory=FreeWater)
    shows_way_ahead: bool = False
    viewpoint: Viewpoint | None = None


def sampled(settings: Settings) -> range:
    """The numbers of the frames that are used."""
    return range(0, sys.maxsize, settings.sample_interval)


def _calibration_file(settings: Settings) -> CalibrationFile | None:
    if not settings.calibration_file:
        return None
    file = CalibrationFile.read(Path(settings.calibration_path).expanduser())
    if fault := calibration_fault(file.raw, f"calibration_file {file.path}"):
        raise InputError(fault)
    return file


class Pipeline:
    """One camera. Takes `Settings`, or any of its fields by name: `Pipeline(camera_height=1.2)`.

    `process` is `admit`, `detect` and `measure` in a row. `detect` shares no changing state with
    the other methods, so it may run in a thread of its own.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        transforms: Transforms | None = None,
        **changes: Any,
    ) -> None:
        settings = replace(settings or Settings(), **changes)
        self._mounting = Mounting(settings, transforms)
        self._calibration_file = _calibration_file(settings)
        self.rectified = False  # whether the frames' lens is already undone, for that file
        self._detector = Detector(settings)
        self._freeze = FreezeCheck()

        self._frames = 0
        self._calibrations, self._attitude = Calibrations(), AttitudeHistory()
        self._cameras, self._senders = SourceCheck("cameras"), SourceCheck("cameras")
        self._imus = SourceCheck("IMUs")
        self._stamps, self._gravity = StampCheck(), gravity.GravityCheck()
        self._horizon, self._rate = HorizonCheck(), RateCheck()
        self._range_max = settings.max_range
        self._forget_frames()

    def _forget_frames(self) -> None:
        self._blindness, self._clearance = Blindness(), SteadyClearance()
        self._near_land = NearLand()

    @property
    def settings(self) -> Settings:
        return self._mounting.settings

    @property
    def unmasked(self) -> Array | None:
        return self._detector.unmasked

    def configure(self, settings: Settings) -> None:
        """Take new settings whole, or raise InputError. What the checks have seen is kept."""
        mounting = replace(self._mounting, settings=settings)
        file = self._calibration_file
        if settings.calibration_file != self.settings.calibration_file:
            file = _calibration_file(settings)
        if settings.of_group("detector") != self.settings.of_group("detector"):
            self._detector = Detector(settings)
        self._mounting, self._calibration_file = mounting, file

    def set_camera(self, camera: Camera) -> None:
        if fault := calibration_fault(camera):
            self.forget_camera(fault)
        else:
            self._calibrations.add(camera)

    def forget_camera(self, reason: str) -> None:
        """Give `reason` in place of metres, until the next `set_camera`."""
        self._calibrations.clear(reason)

    def camera_for(self, size: tuple[int, int]) -> Camera:
        """The calibration for frames of this width and height, or InputError with what is wrong."""
        if self._calibration_file:
            return self._calibration_file.camera(size, self.rectified)
        if self.settings.field_of_view:
            return Camera.from_field_of_view(size, self.settings.field_of_view)
        return self._calibrations.for_size(size)

    def add_imu(self, sample: ImuSample) -> None:
        self._attitude.add(sample)
        self._imus.add(sample.frame_id, sample.time)

    def process(
        self,
        image: Array | None,
        time: float | None = None,
        *,
        received: float | None = None,
        frame_id: str = "",
    ) -> Result | None:
        """The result for a BGR, BGRA or grey frame, or None if `sample_interval` skips it.

        `time` is its stamp in seconds. Without one it is judged alone, as a single picture.
        `received` is when it came, on the same clock. An `image` of None is a frame that failed.
        """
        age = None if time is None or received is None else received - time
        arrival = (time or 0.0) if received is None else received
        frame = FrameInfo(time, arrival, age, frame_id)
        if not self.admit(frame):
            return None
        if image is None:
            return self.measure(Detection(frame, fault="no frame came; check the camera"))
        return self.measure(self.detect(image, frame))

    def admit(self, frame: FrameInfo) -> bool:
        """Count a frame that has arrived, and say whether it is to be used."""
        if frame.frame_id and frame.time is not None:
            # Of two cameras that take turns, the frames that are used may all be from one.
            self._senders.add(repr(frame.frame_id), frame.arrival)
        self._frames += 1
        return self._frames - 1 in sampled(self.settings)

    def working_size(self, size: Size) -> Size:
        """A decoder need make no more than this of a frame of that size."""
        return self._detector.working_size(size)

    def run_scout(self, image: Array, frame_id: str, size: Size) -> Scouted:
        """The part of `detect` that another thread may do ahead, for frames that are to come."""
        turns = self._mounting.turns(frame_id)
        upright_size = size[::-1] if turns % 2 else size
        return self._detector.run_scout(turned_image(image, turns), turns, upright_size)

    def detect(
        self,
        image: Array,
        frame: FrameInfo,
        size: Size | None = None,
        scouted: Scouted | None = None,
    ) -> Detection:
        """`size` is the frame's as it was sent, if `image` is reduced."""
        check_frame(image)
        size, timeout = size or size_of(image), self.settings.freeze_timeout
        if frame.time is not None and self._freeze.is_frozen(image, frame.arrival, timeout):
            unusable = Waterline(Status.UNUSABLE, *size)
            return Detection(frame, unusable, FROZEN, has_lasted=True)
        turns = self._mounting.turns(frame.frame_id)
        if not scouted or scouted.mask_turns != turns:  # TF may have come since
            scouted = self.run_scout(image, frame.frame_id, size)
        upright = self._detector.search(scouted, frame.time)
        return Detection(frame, turned_waterline(upright, -turns % 4), turns=turns)

    def awaits_imu(self, detection: Detection) -> bool:
        """Whether the IMU's sample that follows this frame is still to be expected."""
        time = detection.frame.time
        if detection.fault or time is None or not self.settings.wants_imu:
            return False
        return self._attitude.is_behind(time - self.settings.camera_delay)

    def measure(self, detection: Detection) -> Result:
        """Call this once for each detection, in order."""
        waterline, frame = detection.waterline, detection.frame
        if frame.time is None and waterline:
            self._forget_frames()
        fault = self._stream_fault(detection)
        if not self.settings.wants_metres:
            blind = self._blindness.update(not detection.fault, frame.arrival, detection.has_lasted)
            return Result(waterline, blind=blind, fault=fault)

        metres = _Metres(Ranges(self._range_max), fault)
        if waterline and not fault:
            try:
                viewpoint = self._viewpoint(waterline, frame)
            except InputError as error:
                metres = replace(metres, fault=str(error))
            else:
                upright = turned_waterline(waterline, detection.turns)
                metres = self._metres(upright, viewpoint, detection)
        lost = self._blindness.update(metres.shows_way_ahead, frame.arrival, detection.has_lasted)
        blocked = lost and metres.fault == FILLS_VIEW
        return Result(
            waterline,
            metres.ranges,
            self._clearance.update(metres.water, frame.arrival, lost),
            blind=lost and not blocked,
            blocked=blocked,
            fault=metres.fault,
            warning=self._rate.warning(frame.arrival_in_sequence),
            viewpoint=metres.viewpoint,
        )

    def _stream_fault(self, detection: Detection) -> str:
        frame, waterline, imu = detection.frame, detection.waterline, self._attitude.newest
        if waterline is None or frame.time is None:
            return detection.fault
        name = f"{frame.frame_id!r} ({waterline.width}x{waterline.height})"
        self._cameras.add(name, frame.arrival)
        stamps = self._stamps.fault(frame, imu.time if imu and self.settings.wants_imu else None)
        mixed = self._cameras.fault(frame.arrival) or self._senders.fault(frame.arrival)
        return mixed or detection.fault or stamps

    def _viewpoint(self, waterline: Waterline, frame: FrameInfo) -> Viewpoint:
        """Raises InputError with what is missing or wrong, rather than invent a metre."""
        mounted = self._mounting.camera(frame.frame_id)
        camera = self.camera_for((waterline.width, waterline.height))
        self._range_max = longest_range(camera, mounted.position[2], self.settings)
        return Viewpoint(camera, mounted.tilted(self._up(frame.time)), self._range_max)

    def _metres(self, upright: Waterline, as_sent: Viewpoint, detection: Detection) -> _Metres:
        settings, frame = self.settings, detection.frame
        view = turned_viewpoint(as_sent, detection.turns)
        if fault := height_fault(view, settings.max_range):
            return _Metres(Ranges(view.range_max), fault, viewpoint=as_sent)

        ranges = measure(upright, view.camera, view.pose, view.range_max, settings)
        if fault := self._horizon.fault(ranges, settings.attitude_error, frame.arrival_in_sequence):
            ranges = without_clear(ranges)
        sees = shows_way_ahead(ranges, view, settings.boat_width)
        ranges = self._near_land.repeat(ranges, view.way_ahead, frame.arrival)
        if not sees and self._near_land.fills(view.way_ahead):
            fault = FILLS_VIEW
        elif not sees:
            fault = fault or why_unknown(upright, ranges, view, settings.attitude_error)
        return _Metres(ranges, fault, free_water(ranges, view, settings.boat_width), sees, as_sent)

    def _up(self, time: float | None) -> Array:
        """The direction of up, in the boat's frame."""
        if self.settings.attitude == "level":
            return UP
        if time is None:
            raise InputError("the frame has no time to find its attitude by; set attitude: level")
        time -= self.settings.camera_delay
        up, imu = self._attitude.up_at(time), self._attitude.newest
        assert imu
        recent = self._attitude.leading_to(time, gravity.WINDOW)
        if fault := self._imus.fault(imu.time) or self._gravity.fault(recent):
            raise InputError(fault)
        return self._mounting.boats_up(up, imu.frame_id)
