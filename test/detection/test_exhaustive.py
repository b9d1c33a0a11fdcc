import numpy as np
import onnxruntime
import pytest
from support import ROOT, points_of, river

from deepwl_ros import Detector
from deepwl_ros.detection.linking import link_marks
from deepwl_ros.tools.evaluation.metrics import Truth

CLASSIFIER = ROOT / "models" / "wldetectnet_exhaustive.onnx"
REFINER = ROOT / "models" / "wldetectnet_guided.onnx"


@pytest.mark.parametrize("h", [32, 23])
def test_the_batched_scan_marks_what_the_papers_plain_loop_marks(h):
    frame, r = river((1440, 1080))[0], 64  # at this r, a peephole needs no resizing
    network = onnxruntime.InferenceSession(CLASSIFIER)
    marked = []
    for top in range(0, 1080 - r + 1, h):
        for left in range(0, 1440 - r + 1, h):
            b = frame[top : top + r, left : left + r]
            if network.run(None, {"pixels": b[None]})[0][0] >= 0.5:
                marked.append([left + (r - 1) / 2, top + (r - 1) / 2])

    detector = Detector(search="exhaustive", observing_field=r, stride=h, min_confidence=0.5)
    fields = detector.detect(frame).peepholes
    assert len(marked) > 20
    assert ((fields[:, :2] + fields[:, 2:]) / 2).tolist() == marked


@pytest.mark.parametrize(
    "settings",
    [
        {"search": "exhaustive"},
        {"search": "guided", "detect_model": CLASSIFIER},
        {"search": "exhaustive", "detect_model": REFINER, "stride": 20, "min_confidence": 0.9},
    ],
)
def test_either_search_takes_either_wldetectnet(settings):
    image, water = river((1440, 1080))
    assert (
        Truth(water).score(points_of(Detector(**settings).detect(image)), tolerance=20).recall > 0.7
    )


def link(rows, band):
    chances = np.array([[float(mark == "#") for mark in row] for row in rows])
    centres = np.indices(chances.shape)[::-1].transpose(1, 2, 0) * 10.0
    return [line.points for line in link_marks(centres, chances, band)]


def test_a_band_of_marks_becomes_one_line_down_its_middle():
    (line,) = link(["............", "############", "############", "............"], band=2)
    np.testing.assert_allclose(line[:, 1], 15)
    assert (line[0, 0], line[-1, 0]) == pytest.approx((0, 110), abs=1e-6)


def test_upright_banks_stay_apart_and_a_lone_mark_is_no_line():
    lines = link(["#......#", "#..#...#", "#......#", "#......#"], band=1)
    assert [np.unique(line[:, 0]).tolist() for line in lines] == [[0], [70]]


def test_a_branch_is_a_line_of_its_own():
    lines = link(["#############"] + ["......#......"] * 5, band=1)
    assert sorted(np.ptp(line, axis=0).argmax() for line in lines) == [0, 1]
