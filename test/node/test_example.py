import signal
import sys

from deepwl_ros_msgs.msg import Clearance
from geometry_msgs.msg import Twist
from support import ROOT

from deepwl_ros.tools.ros.rig import running_node


def test_the_example_stops_when_close_after_silence_and_when_it_ends():
    def wait_for(speed, ahead=None):
        def reached():
            if ahead is not None:
                clearance.publish(Clearance(ahead=ahead))
            rig.spin(0.05)
            return speeds[-1:] == [speed]

        rig.wait_for(reached, f"{speed} m/s")

    with running_node([sys.executable, ROOT / "examples" / "stop_when_close.py"]) as rig:
        speeds = rig.listen(Twist, "cmd_vel", lambda each: each.linear.x)
        clearance = rig.camera(Clearance, "waterline/clearance")
        wait_for(0)
        assert not any(speeds)
        for stop_at in (2.9, None):
            wait_for(0.5, ahead=3.1)
            wait_for(0, ahead=stop_at)
        wait_for(0.5, ahead=3.1)
        rig.process.send_signal(signal.SIGINT)
        assert rig.process.wait(60) == 0
        rig.spin(0.3)
        assert speeds[-1] == 0
