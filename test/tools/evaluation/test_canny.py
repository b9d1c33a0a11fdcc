import numpy as np
import pytest

from deepwl_ros.tools.evaluation.canny import Canny
from deepwl_ros.tools.evaluation.metrics import Truth

WATER = np.indices((360, 480))[0] >= 200


def step(contrast):
    return np.dstack([(140 - contrast * WATER).astype(np.uint8)] * 3)


@pytest.mark.parametrize("blur", [6, 12])
def test_contrast_means_the_same_at_any_blur(blur):
    assert [Canny(blur, 50)(step(contrast), Truth(WATER)).f1 for contrast in (60, 40)] == [1, 0]


@pytest.mark.parametrize("preprocessing", ["stretch", "median"])
def test_preprocessing_brings_back_an_edge_that_fog_has_faded(preprocessing):
    assert Canny(6, 50, preprocessing)(step(10), Truth(WATER)).f1 == 1
