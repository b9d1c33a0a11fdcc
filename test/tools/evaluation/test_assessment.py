import numpy as np
import pytest
from support import river

from deepwl_ros.core.reduced import Reduced
from deepwl_ros.core.result import Polyline, Status, Waterline
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.tools.evaluation.assessment import Assessment

SIZE = (192, 144)  # 7.5 reference pixels in each


@pytest.mark.parametrize("total", [1200, None])
def test_jitter_stands_for_the_whole_of_a_long_recording(total):
    """The line is still for the first half, and then hops by 2 pixels."""
    image, water = river(SIZE)
    assessment, row = Assessment(10), water.argmax(axis=0).mean()
    for index in range(1200):
        y = row + 2 * (index % 2) * (index >= 600)
        line = Polyline(np.array([(5, y), (185, y)], np.float32), np.ones(2))
        frame = Frame("", index, index / 10, Reduced(image, SIZE, image.copy), total=total)
        assessment.add(frame, Waterline(Status.LINE_FOUND, *SIZE, (line,)), None)
    assert assessment.figures()["jitter"] == pytest.approx(15 / 2, rel=0.05)
