import os

import pytest
from hypothesis import settings

from deepwl_ros import Detector

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

MAY_SKIP_IN_CI = "needs a full ROS 2 install"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a missing one, and would hide that the labelled frames are gone."""
    report = yield
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        *_, reason = report.longrepr
        if MAY_SKIP_IN_CI not in reason:
            report.outcome, report.longrepr = "failed", f"CI skips no test. {reason}"
    return report


@pytest.fixture(scope="session")
def detector():
    return Detector()
