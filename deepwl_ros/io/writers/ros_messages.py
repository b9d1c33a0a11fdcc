"""Our values as ROS messages, built alike for rclpy and for rosbags."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from deepwl_ros.core.result import NOTHING_SEEN, Polyline, Status, Waterline
from deepwl_ros.geometry.ranges import BEARINGS, BIN_WIDTH, NEAREST, Ranges, clockwise_sectors
from deepwl_ros.io.readers.frame import NANOSECONDS
from deepwl_ros.pipeline import Result

STATUS_CODES = {Status.UNUSABLE: 0, Status.LINE_FOUND: 1, Status.OPEN_WATER: 2, Status.NO_WATER: 3}
TOPIC_TYPES = {
    "polyline": "deepwl_ros_msgs/msg/Waterline",
    "overlay": "visualization_msgs/msg/ImageMarker",
    "scan": "sensor_msgs/msg/LaserScan",
    "scan_frd": "sensor_msgs/msg/LaserScan",
    "points": "sensor_msgs/msg/PointCloud2",
    "clearance": "deepwl_ros_msgs/msg/Clearance",
}
METRES_TOPICS = ("scan", "scan_frd", "points", "clearance")
POINT_FIELDS = ("x", "y", "z", "confidence", "range_uncertainty")
FLOAT32, LINE_LIST = 7, 2  # of PointField and ImageMarker
MAVLINK_SECTORS = 72
# MAVLink says "clear" with one centimetre past the maximum; MAVROS turns infinity into "unknown".
PAST_MAXIMUM = 0.015


class Messages:
    """`make(type, **fields)` builds one message. Sequences of numbers are given as NumPy arrays."""

    def __init__(self, make: Callable[..., Any]) -> None:
        self._make = make

    def header(self, stamp_ns: int, frame_id: str) -> Any:
        sec, nanosec = divmod(stamp_ns, NANOSECONDS)
        stamp = self._make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
        return self._make("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)

    def polyline(self, waterline: Waterline | None, header: Any) -> Any:
        make, waterline = self._make, waterline or NOTHING_SEEN
        return make(
            TOPIC_TYPES["polyline"],
            header=header,
            status=STATUS_CODES[waterline.status],
            width=waterline.width,
            height=waterline.height,
            polylines=[
                make(
                    "deepwl_ros_msgs/msg/Polyline",
                    points=[
                        make("geometry_msgs/msg/Point32", x=x, y=y, z=0.0)
                        for x, y in line.points.tolist()
                    ],
                    confidences=line.confidences.astype(np.float32),
                )
                for line in waterline.polylines
            ],
            processing_time=float(waterline.processing_time),
        )

    def overlay(self, waterline: Waterline | None, header: Any) -> Any:
        make, waterline = self._make, waterline or NOTHING_SEEN
        blue = make("std_msgs/msg/ColorRGBA", r=0.0, g=0.0, b=1.0, a=1.0)
        pairs = (line.points.repeat(2, axis=0)[1:-1] + 0.5 for line in waterline.polylines)
        return make(
            TOPIC_TYPES["overlay"],
            header=header,
            ns="waterline",
            id=0,
            type=LINE_LIST,
            action=0,
            position=make("geometry_msgs/msg/Point", x=0.0, y=0.0, z=0.0),
            scale=max(2.0, waterline.width / 360),
            outline_color=blue,
            filled=0,
            fill_color=blue,
            lifetime=make("builtin_interfaces/msg/Duration", sec=0, nanosec=0),
            points=[
                make("geometry_msgs/msg/Point", x=x, y=y, z=0.0)
                for points in pairs
                for x, y in points.tolist()
            ],
            outline_colors=[],
        )

    def metres(self, result: Result, stamp_ns: int, frame_id: str) -> dict[str, Any]:
        """By topic."""
        ranges, clearance = result.ranges, result.clearance
        if ranges is None or clearance is None:
            return {}
        header = self.header(stamp_ns, frame_id)
        messages = {
            "clearance": self._make(TOPIC_TYPES["clearance"], header=header, **clearance._asdict())
        }
        # An autopilot takes any scan, even an empty one, as proof that the sensor works.
        if result.blind:
            return messages
        return messages | {
            "scan": self._scan(header, ranges.scan, BEARINGS[0], BIN_WIDTH, ranges.range_max),
            "scan_frd": self._mavlink_scan(self.header(stamp_ns, f"{frame_id}_frd"), ranges),
            "points": self._cloud(header, ranges),
        }

    def _mavlink_scan(self, header: Any, ranges: Ranges) -> Any:
        # ArduPilot writes the face in which a scan starts twice, and keeps only the second half.
        sectors = np.roll(clockwise_sectors(ranges.scan, MAVLINK_SECTORS), MAVLINK_SECTORS // 2)
        sectors[np.isinf(sectors)] = ranges.range_max + PAST_MAXIMUM
        step = 2 * math.pi / MAVLINK_SECTORS
        return self._scan(header, sectors, -math.pi, step, ranges.range_max)

    def _scan(self, header: Any, scan: Any, first: float, step: float, range_max: float) -> Any:
        return self._make(
            TOPIC_TYPES["scan"],
            header=header,
            angle_min=float(first),
            angle_max=float(first + step * (len(scan) - 1)),
            angle_increment=step,
            time_increment=0.0,
            scan_time=0.0,
            range_min=NEAREST,
            range_max=float(range_max),
            ranges=scan.astype(np.float32),
            intensities=np.empty(0, np.float32),
        )

    def _cloud(self, header: Any, ranges: Ranges) -> Any:
        step, count = 4 * len(POINT_FIELDS), len(ranges.points)
        return self._make(
            TOPIC_TYPES["points"],
            header=header,
            height=1,
            width=count,
            fields=[
                self._make(
                    "sensor_msgs/msg/PointField",
                    name=name,
                    offset=4 * index,
                    datatype=FLOAT32,
                    count=1,
                )
                for index, name in enumerate(POINT_FIELDS)
            ],
            is_bigendian=False,
            point_step=step,
            row_step=step * count,
            data=ranges.points.astype("<f4").ravel().view(np.uint8),
            is_dense=True,
        )


def had_picture(message: Any) -> bool:
    """A Waterline message has no field for this, and says it with a size of 0."""
    return bool(message.width)


def waterline_from(message: Any) -> Waterline:
    statuses = {code: status for status, code in STATUS_CODES.items()}
    lines = tuple(
        Polyline(
            np.array([(point.x, point.y) for point in line.points], np.float32),
            np.array(line.confidences, np.float32),
        )
        for line in message.polylines
    )
    status = statuses.get(message.status, Status.UNUSABLE)
    timings = {"recorded": float(message.processing_time)}
    return Waterline(status, message.width, message.height, lines, timings=timings)
