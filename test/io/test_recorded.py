"""A recording through the pipeline."""

import numpy as np
import pytest
from scenes import quaternion
from support import points_of, write_trip

from deepwl_ros import Settings
from deepwl_ros.io.readers.ahead import prepared_ahead
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import TopicSelection
from deepwl_ros.io.recorded import RecordedPipeline


@pytest.mark.parametrize("optical", [(-90, 0, -90), (90, 0, 90)], ids=["upright", "upside down"])
def test_scouting_ahead_changes_no_result_even_before_tf_has_come(tmp_path, optical):
    bag = write_trip(tmp_path / "trip", 5, quaternion(*optical), bad=[2])
    frames = list(read_frames(bag, TopicSelection(calibration=True, attitude=True)))
    plain, early = (RecordedPipeline(Settings(mounting="tf")) for _ in range(2))
    for frame in prepared_ahead(frames, [early.look_ahead]):
        expected, found = plain.process(frame), early.process(frame)
        np.testing.assert_equal(found.ranges.scan, expected.ranges.scan)
        if frame.picture:
            np.testing.assert_equal(found.waterline.water, expected.waterline.water)
            np.testing.assert_equal(points_of(found.waterline), points_of(expected.waterline))
            assert found.waterline.timings.keys() == expected.waterline.timings.keys()
