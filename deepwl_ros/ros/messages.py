"""Our values as ROS messages."""

import numpy as np
from deepwl_ros_msgs import msg
from geometry_msgs.msg import Point32
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from deepwl_ros.detection.imaging import Array
from deepwl_ros.detection.result import Status, Waterline
from deepwl_ros.sources.frame import NANOSECONDS, Frame

STATUS_CODES = {status: getattr(msg.Waterline, f"STATUS_{status.name}") for status in Status}


def waterline_message(waterline: Waterline, header: Header) -> msg.Waterline:
    return msg.Waterline(
        header=header,
        status=STATUS_CODES[waterline.status],
        width=waterline.width,
        height=waterline.height,
        polylines=[
            msg.Polyline(
                points=[Point32(x=x, y=y) for x, y in line.points.tolist()],
                confidences=line.confidences.tolist(),
            )
            for line in waterline.polylines
        ],
        processing_time=waterline.processing_time,
    )


def image_message(image: Array, header: Header) -> Image:
    height, width = image.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width)
    # Assigning bytes would check them one by one.
    message.data.frombytes(np.ascontiguousarray(image).data.cast("B"))
    return message


def header_at(stamp_ns: int, frame_id: str = "camera") -> Header:
    header = Header(frame_id=frame_id)
    header.stamp.sec, header.stamp.nanosec = divmod(stamp_ns, NANOSECONDS)
    return header


def frame_header(frame: Frame) -> Header:
    stamp = round(frame.time * NANOSECONDS) if frame.stamp_ns is None else frame.stamp_ns
    return header_at(stamp, frame.frame_id)
