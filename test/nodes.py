"""Talking to the installed node, as a process, over real DDS."""

import numpy as np
from support import ROOT

from deepwl_ros.io.writers.ros_messages import STATUS_CODES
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
