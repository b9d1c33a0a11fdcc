"""Algorithm 1 with its knobs open: thresholds share one scan, and the classifier can be perfect."""

from pathlib import Path

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, rescale_points, size_of
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.exhaustive import connect, raster, scan
from deepwl_ros.detection.model import WLdetectNetModel
from deepwl_ros.detection.peepholes import WLpeephole, cut
from deepwl_ros.tools.evaluation.metrics import Scores, Truth
from deepwl_ros.training.data.patches import crosses
from deepwl_ros.training.paper.splits import Method, Sample

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)


def _score(
    canvas: Array, chances: Array, peephole: WLpeephole, threshold: float, truth: Truth
) -> Scores:
    lines = connect(raster(canvas, peephole), chances, peephole, threshold)
    return truth.score(
        rescale_points(line.points, size_of(canvas), size_of(truth.water)) for line in lines
    )


def choose_threshold(model_path: Path, peephole: WLpeephole, sample: Sample) -> tuple[float, float]:
    """The best mean F1, and the threshold that gives it."""
    model = WLdetectNetModel(Settings(detect_model=str(model_path)))

    def f1_for_each(image: Array, truth: Truth) -> list[float]:
        canvas = peephole.canvas(image)
        chances = scan(canvas, np.empty(0), model, raster(canvas, peephole))
        return [_score(canvas, chances, peephole, threshold, truth).f1 for threshold in THRESHOLDS]

    means = np.mean(
        [np.mean([f1_for_each(*frame) for frame in site], axis=0) for site in sample], axis=0
    )
    return float(means.max()), THRESHOLDS[means.argmax()]


def perfect_classifier(peephole: WLpeephole) -> Method:
    """Marks exactly the peepholes whose recognizing field the true line crosses."""
    side = round(peephole.on_canvas(peephole.recognizing_field))

    def method(image: Array, truth: Truth) -> Scores:
        mask = cv2.resize(truth.water.view(np.uint8) * np.uint8(255), peephole.canvas_size(image))
        marks = np.array(
            [crosses(cut(mask, row, side), side) for row in raster(mask, peephole)], float
        )
        return _score(mask, marks, peephole, 0.5, truth)

    return method
