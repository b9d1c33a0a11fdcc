import subprocess
import sys

PROGRAM = """
import importlib, os, pkgutil, signal
import cv2, numpy, onnxruntime, rclpy

def state():
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    return dict(os.environ), handlers, cv2.getNumThreads(), numpy.geterr()

before = state()
import deepwl_ros
for module in pkgutil.walk_packages(deepwl_ros.__path__, "deepwl_ros."):
    # These load torch, which has effects of its own, or need a full ROS.
    if not any(part in module.name for part in (".training.", ".transforms", ".mavros")):
        importlib.import_module(module.name)
        assert state() == before, module.name
        print(module.name)
"""


def test_importing_a_module_changes_nothing_in_the_process():
    names = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split()
    assert {"deepwl_ros.cli.main", "deepwl_ros.node.node", "deepwl_ros.pipeline"} <= set(names)
