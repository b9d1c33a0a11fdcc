import os
import subprocess
import sys

import pytest
from support import ROOT


@pytest.mark.parametrize(("ci", "status", "words"), [("true", 1, "CI skips no"), ("", 0, "SKIP")])
def test_missing_frames_fail_their_tests_in_ci_and_skip_them_elsewhere(tmp_path, ci, status, words):
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "no:cacheprovider",
            "test/detection/test_poor_sight.py",
        ],
        cwd=ROOT,
        env=os.environ | {"CI": ci, "DEEPWL_DATA": str(tmp_path / "gone")},
        capture_output=True,
        text=True,
    )
    assert run.returncode == status and words in run.stdout and "DEEPWL_DATA" in run.stdout
