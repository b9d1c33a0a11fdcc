"""A bag's GPS track and heading. They are read before its frames, in a pass of their own."""

import math
from array import array
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.geometry.heading import Heading, find_heading, yaw_of
from deepwl_ros.geometry.track import LONGEST_GAP, Fix, Track
from deepwl_ros.io.readers.bagfiles import Bag
from deepwl_ros.io.readers.frame import NANOSECONDS, stamp_of
from deepwl_ros.io.readers.reader import bag_files
from deepwl_ros.io.readers.topics import GPS, IMU, TRANSFORMS, choose_imu, choose_topic
from deepwl_ros.io.sensor_feed import imu_sample
from deepwl_ros.io.static_transforms import StaticTransforms

# Seconds between two messages that are kept.
INTERVALS = {GPS: 0.18, IMU: 0.045, TRANSFORMS: 0.0}
SAME_CLOCK = 1.0  # seconds between a stamp and its place in the bag


@dataclass(frozen=True)
class NavigationOptions:
    gps_topic: str | None = None
    imu_topic: str | None = None
    heading_offset: float | None = None  # degrees


@dataclass
class Navigation:
    """Times are seconds on the bag's clock."""

    track: Track | None = None
    heading: Heading | None = None
    antenna: tuple[float, float] = (0.0, 0.0)  # x, y in base_frame
    why_no_track: str = ""
    why_no_heading: str = ""
    notes: list[str] = field(default_factory=list)
    span: tuple[float, float] | None = None  # from the first GPS or IMU message to the last


def on_bags_clock(stamp_ns: int | None, recorded: float) -> float:
    """The stamp, unless it is missing or from another clock, as a GPS's or a camera's may be."""
    stamp = math.inf if stamp_ns is None else stamp_ns / NANOSECONDS
    return stamp if abs(stamp - recorded) < SAME_CLOCK else recorded


def open_quietly(path: Path) -> Bag:
    """What a damaged bag has lost is said when its frames are read."""
    return Bag(path, bag_files(path), lambda _: None)


def read_navigation(bag: Bag, options: NavigationOptions, base_frame: str) -> Navigation:
    found, imu = Navigation(), None
    gps = _gps_topic(bag, options.gps_topic, found.notes)
    try:
        imu = choose_imu(bag.topics, options.imu_topic, bag.path)
    except InputError as error:
        if options.imu_topic:
            raise
        found.why_no_heading = str(error)
    log = _Log()
    log.read(bag, {topic for topic in (gps, imu, gps and "/tf_static") if topic in bag.topics})
    found.span = log.span

    if not log.fixes:
        found.why_no_track = (
            f"the GPS on {gps} never had a fix; give its antenna a view of the sky"
            if gps
            else "the bag has no NavSatFix message; record the GPS's topic"
        )
        return found
    found.track = Track(np.reshape(log.fixes, (-1, len(Fix._fields))))
    if len(gaps := np.diff(found.track.times)) and (gap := np.median(gaps)) > LONGEST_GAP:
        found.notes.append(f"the GPS gives a fix only every {gap:.0f} s; a map needs one a second")
    with suppress(InputError):
        x, y = log.transforms(base_frame, log.antenna_frame)[:2, 3].tolist()
        found.antenna = x, y
    if log.yaws:
        offset = None if options.heading_offset is None else math.radians(options.heading_offset)
        times, yaws = np.reshape(log.yaws, (-1, 2)).T
        try:
            found.heading = find_heading(found.track, times, yaws, offset, found.antenna[0])
        except InputError as error:
            found.why_no_heading = str(error)
    elif not found.why_no_heading:
        found.why_no_heading = "the bag has no Imu message with an orientation; record one"
    return found


def _gps_topic(bag: Bag, wanted: str | None, notes: list[str]) -> str | None:
    if wanted:
        return choose_topic(bag.topics, (GPS,), wanted, "--gps-topic", bag.path)
    names = sorted(name for name, kind in bag.topics.items() if kind == GPS)
    # MAVROS gives the receiver's own fix as raw/fix, beside the autopilot's better one.
    first, *others = [name for name in names if "/raw/" not in name] or names or [""]
    if others:
        notes.append(f"the track is from {first}; --gps-topic may name {', '.join(others)}")
    return first or None


class _Log:
    def __init__(self) -> None:
        self.fixes, self.yaws = array("d"), array("d")  # rows of Fix; rows of time, yaw
        self.transforms, self.antenna_frame = StaticTransforms(), ""
        self.span: tuple[float, float] | None = None

    def read(self, bag: Bag, topics: set[Any]) -> None:
        kept: dict[str, float] = {}
        for _, kind, time_ns, data in bag.records(topics) if topics else ():
            time = time_ns / NANOSECONDS
            if 0 <= time - kept.get(kind, -math.inf) < INTERVALS.get(kind, math.inf):
                continue
            kept[kind] = time
            # A damaged message is a short gap, which the next one closes.
            with suppress(InputError):
                self._add(kind, bag.decode(kind, data), time)

    def _add(self, kind: str, message: Any, recorded: float) -> None:
        if kind == TRANSFORMS:
            self.transforms.add(message)
            return
        self.span = (self.span[0] if self.span else recorded, recorded)
        time = on_bags_clock(stamp_of(message.header), recorded)
        if kind == GPS and _is_fix(message):
            east, north = message.position_covariance[[0, 4]]
            is_stated = message.position_covariance_type and 0 < east + north < math.inf
            variance = max(east, north) if is_stated else 0.0
            self.fixes.extend(Fix(time, message.longitude, message.latitude, variance))
            self.antenna_frame = message.header.frame_id
        elif kind == IMU:
            quaternion = imu_sample(message).orientation or (0,)
            if 0.9 < math.hypot(*quaternion) < 1.1:
                self.yaws.extend((time, yaw_of(*quaternion)))


def _is_fix(message: Any) -> bool:
    """Some drivers leave the status at its default, and send zeros or NaN until they have a fix."""
    on_earth = abs(message.latitude) <= 90 and abs(message.longitude) <= 360
    return bool(message.status.status >= 0 and on_earth and (message.latitude or message.longitude))
