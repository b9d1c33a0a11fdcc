"""A recording's frames and sensor messages through a Pipeline, as the node would take them."""

from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.detector import Scouted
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
        self._scouted: dict[int, Scouted] = {}  # by the frame's index

    def look_ahead(self, frame: Frame) -> Frame:
        """For another thread, so that the scout runs beside the work on earlier frames."""
        if picture := frame.picture:
            scouted = self.pipeline.run_scout(picture.image, frame.frame_id, picture.size)
            self._scouted[frame.index] = scouted
        return frame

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
        scouted = self._scouted.pop(frame.index, None)
        return self.pipeline.detect(frame.picture.image, _info(frame), frame.picture.size, scouted)


def _info(frame: Frame) -> FrameInfo:
    if frame.is_still:
        return FrameInfo(None, frame.time)
    stamp = frame.stamp_or_time_ns / NANOSECONDS
    return FrameInfo(stamp, frame.time, frame.time - stamp, frame.frame_id)
