import cv2
import numpy as np
from support import river

from deepwl_ros.io.readers.topics import TopicSelection
from deepwl_ros.tools.picking import pick_frames
from deepwl_ros.tools.second_opinion import merged, water_of


def water_below(row):
    return np.broadcast_to(np.arange(540)[:, None] >= row, (540, 720)).copy()


def test_the_detector_keeps_its_line_where_the_teacher_nearly_agrees():
    np.testing.assert_array_equal(merged(water_below(200), water_below(203)), water_below(200))


def test_the_teacher_adds_a_missed_wall_and_never_erases_a_buoy():
    own, taught = water_below(200), water_below(200)
    own[300:330, 500:530] = taught[200:450, :200] = False
    np.testing.assert_array_equal(merged(own, taught), own & taught)


def test_the_teacher_removes_a_broad_phantom():
    own = water_below(200)
    own[200:300, 100:400] = False
    np.testing.assert_array_equal(merged(own, water_below(200)), water_below(200))


def test_picking_prefers_the_frame_that_the_teacher_disputes(tmp_path, detector):
    images = [river(seed=seed)[0] for seed in range(3)]
    for number, image in enumerate(images):
        cv2.imwrite(str(tmp_path / f"{number}.png"), image)
    for disputed in (0, 2):

        def teacher(image, disputed=images[disputed]):
            return water_of(detector.detect(image).water, image) ^ np.array_equal(image, disputed)

        assert pick_frames(detector, tmp_path, TopicSelection(), 1, teacher) == {disputed}
