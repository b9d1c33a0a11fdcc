import threading

from rclpy.serialization import serialize_message
from support import river

from deepwl_ros import Pipeline
from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.io.readers.camera_stream import CameraStream
from deepwl_ros.io.readers.topics import RAW
from deepwl_ros.io.typestore import deserialize
from deepwl_ros.node.message_types import header_at, image_message
from deepwl_ros.node.worker import DetectionWorker, RawFrame


def test_the_newest_frame_takes_the_place_of_those_that_wait():
    woken, data = threading.Event(), serialize_message(image_message(river()[0], header_at(0)))
    (frame,) = CameraStream(deserialize).add(RAW, data)
    worker = DetectionWorker(Pipeline(), woken.set)
    superseded = [worker.submit(RawFrame(frame.decode, each, FrameInfo(0, 0))) for each in range(3)]
    worker.start()
    woken.wait(60)
    worker.stop()
    (detected,) = worker.collect()
    assert superseded == [False, True, True]
    assert detected.stamp_ns == 2 and detected.detection.waterline.polylines
