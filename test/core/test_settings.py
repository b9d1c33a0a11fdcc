from dataclasses import asdict

import pytest
import yaml
from support import ROOT

from deepwl_ros import InputError, Settings


def test_the_shipped_parameter_file_holds_every_default():
    parameters = yaml.safe_load((ROOT / "config" / "waterline.yaml").read_text())
    assert parameters["/**"]["ros__parameters"] == asdict(Settings())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sample_interval", 0),
        ("sample_interval", 1.5),
        ("sample_interval", True),
        ("observing_field", 10),
        ("min_confidence", float("nan")),
        ("search", "fast"),
        ("refine", "no"),
        ("threads", "2"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name} is .*must be"):
        Settings(**{name: value})


def test_numbers_may_be_typed_with_or_without_a_point():
    settings = Settings(min_confidence=1, stride=30.0)
    assert (repr(settings.min_confidence), repr(settings.stride)) == ("1.0", "30")
