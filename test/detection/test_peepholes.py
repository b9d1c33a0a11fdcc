import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwl_ros import Detector, InputError
from deepwl_ros.detection.peepholes import WLpeephole, cut


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 30)), max_size=5),
    st.sampled_from([(), (3,)]),
)
def test_a_cut_is_a_slice_of_the_mirrored_image(centres, channels):
    image = np.random.default_rng(0).integers(0, 256, (30, 40, *channels), np.uint8)
    padded = np.pad(image, [(8, 8), (8, 8)] + [(0, 0)] * len(channels), "symmetric")
    squares = cut(image, np.array(centres, int).reshape(-1, 2), 16)
    assert squares.tolist() == [padded[y : y + 16, x : x + 16].tolist() for x, y in centres]


def test_any_size_at_the_models_own_ratio_is_accepted():
    detector = Detector(search="exhaustive", observing_field=48, recognizing_field=24, stride=12)
    assert detector.peephole == WLpeephole(48, 24, 12)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"search": "exhaustive", "recognizing_field": 20}, "s/r is 20/60.*trained for 30/60"),
        ({"search": "exhaustive", "stride": 1}, "stride is 1;"),
        ({"stride": 200}, "stride is 200;"),
    ],
)
def test_sizes_that_the_model_cannot_serve_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Detector(**settings)
