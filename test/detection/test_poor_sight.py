"""Fog, glare, darkness and a wet lens, drawn onto real frames."""

from functools import cache

import numpy as np
import pytest
from support import DATA

from deepwl_ros import Detector, Status
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.scenes.conditions import POOR_SIGHT

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="set DEEPWL_DATA to labelled frames")


@cache
def sample(every):
    return [
        [(each.image, Truth(each.water)) for each in list(site)[::every]]
        for site in find_sites(DATA / "val")
    ]


@cache
def under(condition, every=2):
    """Shares of frames or points, averaged over the sites."""
    detector, rng, rows = Detector(), np.random.default_rng(0), []
    for site in sample(every):
        scores, judged = [], []
        for image, truth in site:
            found = detector.detect(
                POOR_SIGHT[condition](image, truth.water, rng) if condition else image
            )
            scores.append(
                (
                    truth.score(line.points for line in found.polylines).f1,
                    found.status is Status.UNUSABLE,
                )
            )
            judged.append(truth.judge_points(found.polylines))
        confidences, errors = (np.concatenate(part) for part in zip(*judged, strict=True))
        sure = confidences >= 0.9
        rows.append(
            [
                *np.mean(scores, axis=0),
                sure.mean(),
                *(np.mean(sure & (errors > at)) for at in (10, 20)),
            ]
        )
    return dict(
        zip(("f1", "unusable", "sure", "off", "far off"), np.mean(rows, axis=0), strict=True)
    )


@pytest.mark.parametrize("condition", POOR_SIGHT)
def test_poor_sight_lowers_confidence_and_adds_no_confident_wrong_line(condition):
    clear, poor = under(None), under(condition)
    assert poor["sure"] < clear["sure"]
    assert poor["far off"] <= clear["far off"] + 0.005
