import pytest
from hypothesis import settings

from deepwl_ros import Detector

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return Detector()
