"""Talking to the installed node, as a process, over real DDS."""

import itertools
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from faults import TOPICS, moment_at, serialised
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from support import ROOT

from deepwl_ros.io.writers.ros_messages import STATUS_CODES
from deepwl_ros.node.message_types import message_class
from deepwl_ros.tools.ros.rig import node_command, running_node


def start(*arguments, **popen):
    defaults = str(ROOT / "config" / "waterline.yaml")
    return running_node(node_command("--params-file", defaults, *arguments), **popen)


def parameters(**values):
    return [word for name, value in values.items() for word in ("-p", f"{name}:={value}")]


def ask(rig, camera, results, message):
    camera.publish(message)
    rig.wait_for(lambda: results, "a result")
    return results.pop()


def call(rig, service, name, **fields):
    client = rig.node.create_client(service, f"waterline/{name}")
    rig.wait_for(client.service_is_ready, "the service")
    rig.spin(0.2)
    answer = client.call_async(service.Request(**fields))
    rig.wait_for(answer.done, "an answer")
    return answer.result()


def set_parameter(rig, name, value):
    message = Parameter(name, value=value).to_parameter_msg()
    return call(rig, SetParameters, "set_parameters", parameters=[message]).results[0]


class Sensors:
    """The camera, its calibration and the IMU of `faults`."""

    def __init__(self, rig):
        self._publishers = {
            topic: rig.camera(message_class(kind), topic) for topic, kind in TOPICS.items()
        }

    def send(self, moment):
        for topic, data in serialised(moment):
            self._publishers[topic].publish(data)

    def sender(self, fault=None):
        numbers, start = itertools.count(), time.time()
        return lambda: self.send(moment_at(time.time(), fault, next(numbers), start))


def assert_same(result, expected):
    size = (expected.width, expected.height)
    assert (result.status, result.width, result.height) == (STATUS_CODES[expected.status], *size)
    for received, line in zip(result.polylines, expected.polylines, strict=True):
        points = [(each.x, each.y) for each in received.points]
        np.testing.assert_allclose(points, line.points, atol=0.01)
        np.testing.assert_allclose(received.confidences, line.confidences, atol=1e-3)


def diagnosis(rig, reports, words="", send=None):
    """The next status whose message holds `words`. Meanwhile `send` keeps the camera going."""
    rig.spin(0.1)
    reports.clear()

    def arrived():
        if send:
            send()
            rig.spin(0.1)
        return reports and words in reports[-1].status[0].message

    rig.wait_for(arrived, f"diagnostics that say {words!r}")
    (status,) = reports[-1].status
    return status, {pair.key: pair.value for pair in status.values}


def error_saying(rig, reports, words, send):
    rig.wait_for(
        lambda: diagnosis(rig, reports, words, send)[0].level == DiagnosticStatus.ERROR, "an ERROR"
    )
