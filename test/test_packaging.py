import json
import shutil
import subprocess
import sys
import zipfile

import cv2
from support import ROOT, river

HEAVY = ("torch", "onnx", "rclpy", "av", "rosbags", "matplotlib")


def test_a_wheel_detects_with_its_own_models_and_loads_no_heavy_library(tmp_path):
    source = tmp_path / "source"
    left_out = shutil.ignore_patterns(".*", "build", "install", "log", "runs", "*.egg-info")
    shutil.copytree(ROOT, source, symlinks=True, ignore=left_out)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source],
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    shutil.rmtree(source)
    cv2.imwrite(str(tmp_path / "frame.png"), river()[0])

    program = f"""
import sys
import deepwl_ros.cli.main
deepwl_ros.cli.main.main()
print(deepwl_ros.__file__, [name for name in {HEAVY} if name in sys.modules])
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", program, "detect", "../frame.png"], cwd=tmp_path / "site", text=True
    )
    detection, loaded = printed.splitlines()
    assert json.loads(detection)["status"] == "line_found"
    assert loaded == f"{tmp_path}/site/deepwl_ros/__init__.py []"


def test_the_models_fit_their_budget():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "models").iterdir()) <= 25_000_000
