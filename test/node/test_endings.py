"""What is heard, and what the launch file is told, when the node ends."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

from deepwl_ros_msgs.msg import Clearance
from faults import MOUNTING, RIVER, moment_at
from nodes import Sensors, parameters, start
from support import png, write_bag

from deepwl_ros.node.message_types import header_at, image_message
from deepwl_ros.tools.ros.rig import running_node

BROKEN_NODE = """
from deepwl_ros.node import main, outputs
outputs.Outputs.publish_debug_image = lambda *_: 1 / 0
main.main()
"""


def test_an_error_while_publishing_ends_the_process_as_a_crash():
    with running_node([sys.executable, "-c", BROKEN_NODE]) as rig:
        rig.camera().publish(image_message(RIVER, header_at(0)))
        assert rig.process.wait(60) == os.EX_SOFTWARE


def test_the_last_clearance_is_zero_even_behind_a_frame_that_waits_for_the_imu():
    with start(*parameters(**MOUNTING)) as rig:
        aheads = rig.listen(Clearance, "waterline/clearance", lambda each: each.ahead)
        lines, sensors = rig.results(), Sensors(rig)
        send = sensors.sender()
        rig.wait_for(lambda: send() or rig.spin(0.1) or any(aheads[-1:]), "free water")
        now = time.time()
        sensors.send(replace(moment_at(now, None), imu_stamp=now - 0.05, frame_id="last"))
        rig.wait_for(lambda: lines[-1].header.frame_id == "last", "the line, with no IMU sample")
        rig.process.send_signal(signal.SIGINT)
        assert rig.process.wait(60) == 0
        rig.spin(0.3)
        assert aheads[-1] == 0


def test_ctrl_c_ends_a_replay_with_its_tally_and_no_error(tmp_path):
    bag = write_bag(tmp_path / "trip", "mcap", {"/cam": [png(RIVER[:120, :160])] * 400})
    with start() as rig:
        lines = rig.results()
        # A shell's background job ignores Ctrl-C, and its children would too.
        command = ["env", "--default-signal=INT", "deepwl", "replay", bag]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as replay:
            rig.wait_for(lambda: lines, "a result")
            replay.send_signal(signal.SIGINT)
            tally = replay.stdout.read().split()
    assert replay.returncode == 0 and tally[0] == b"played" and int(tally[1]) < 400
