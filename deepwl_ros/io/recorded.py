"""A recording's frames and sensor messages through a Pipeline, as the node would take them."""

from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame
from deepwl_ros.io.readers.topics import CAMERA_INFO, IMU, TRANSFORMS
from deepwl_ros.io.sensor_feed import SensorFeed
from deepwl_ros.io.static_transforms import StaticTransforms
from deepwl_ros.pipeline import Detection, Pipeline, Result


class RecordedPipeline:
    """The reader has done the sampling, so that skipped frames cost no decoding."""

    def __init__(self, settings: Settings) -> None:
        self._transforms = StaticTransforms()
        self.pipeline = Pipeline(settings, transforms=self._transforms)
        self._feed: SensorFeed | None = None

    def process(self, frame: Frame) -> Result:
        return self.pipeline.measure(self.detect(frame))

    def detect(self, frame: Frame) -> Detection:
        feed = self._feed = self._feed or SensorFeed(self.pipeline, frame.topic)
        takers = {
            CAMERA_INFO: feed.add_camera_info,
            IMU: feed.add_imu,
            TRANSFORMS: self._transforms.add,
        }
        for each in frame.sensor_messages:
            if take := takers.get(each.kind):
                take(each.message)
        if frame.picture is None:
            return Detection(_info(frame), fault=frame.fault)
        return self.pipeline.detect(frame.picture.image, _info(frame), frame.picture.size)


def _info(frame: Frame) -> FrameInfo:
    if frame.is_still:
        return FrameInfo(None, frame.time)
    stamp = frame.stamp_or_time_ns / NANOSECONDS
    return FrameInfo(stamp, frame.time, frame.time - stamp, frame.frame_id)
