"""Fitting confidences to how often points are right."""

import numpy as np
from scipy.optimize import minimize

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import TOLERANCE
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.model import Calibration, WLdetectNetModel, logistic, logit
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.tools.evaluation.metrics import Truth

FEWEST_OF_EACH = 100  # right and wrong points


def calibrate(detector: Detector, sites: list[Site]) -> Calibration:
    """The calibration to give the detector's WLdetectNet in place of its own."""
    judged = [
        Truth(frame.water).judge_points(detector.detect(frame.image).polylines)
        for site in sites
        for frame in site
    ]
    confidences, errors = (np.concatenate(part) for part in zip(*judged, strict=True))
    slope, offset = fit_platt(confidences, errors <= TOLERANCE)
    old = detector.model.calibration
    return Calibration(round(slope * old.slope, 4), round(slope * old.offset + offset, 4))


def fit_platt(confidences: Array, right: Array) -> tuple[float, float]:
    if min(right.sum(), (~right).sum()) < FEWEST_OF_EACH:
        raise InputError(
            f"the frames give {right.sum()} right and {(~right).sum()} wrong points; "
            f"label enough for {FEWEST_OF_EACH} of each"
        )
    inputs = np.column_stack([logit(confidences), np.ones(len(right))])
    # Platt's soft targets keep the slope finite where one confidence divides right from wrong.
    targets = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((~right).sum() + 2))

    def cross_entropy(weights: Array) -> float:
        logits = inputs @ weights
        return float(np.mean(np.logaddexp(0, logits) - targets * logits))

    weights = minimize(cross_entropy, np.zeros(2), tol=1e-7).x
    if weights[0] <= 0:
        raise InputError("surer points are not right more often in these frames; check the labels")
    return float(weights[0]), float(weights[1])


def carried_threshold(model: WLdetectNetModel, calibration: Calibration) -> float:
    """The threshold that keeps the same points under a new calibration."""
    old = model.calibration
    trust = logistic((logit(np.array(model.threshold)) - old.offset) / old.slope)
    return float(f"{calibration.apply(trust):.4g}")
