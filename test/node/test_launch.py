import shutil
import signal

import pytest
from deepwl_ros_msgs.msg import Waterline
from support import river, write_bag

from deepwl_ros.tools.ros.rig import running_node

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs a full ROS 2 install")


def test_ros2_launch_plays_a_bag_through_the_node(tmp_path):
    bag = write_bag(tmp_path / "trip", "mcap", {"/cam": [river()[0], river()[0] ^ 1] * 10})
    arguments = [f"bag:={bag}", "namespace:=boat", "image:=/bow/image", "use_sim_time:=true"]
    with running_node(
        ["ros2", "launch", "-n", "deepwl_ros", "waterline.launch.py", *arguments]
    ) as rig:
        results = rig.results("/boat/waterline/polyline")
        rig.wait_for(lambda: results, "a result")
        assert results[0].status == Waterline.STATUS_LINE_FOUND
        rig.process.send_signal(signal.SIGINT)
        assert rig.process.wait(60) == 0
