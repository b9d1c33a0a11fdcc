"""Frames into the real node, and its answers back."""

from collections.abc import Iterable, Iterator

import numpy as np
from sensor_msgs.msg import Image

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.result import Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.image_codecs import decode_message
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.writers.ros_messages import waterline_from
from deepwl_ros.node.message_types import header_at, image_message
from deepwl_ros.pipeline import sampled
from deepwl_ros.tools.ros.rig import node_command, running_node, settings_arguments

POINTS_SHOWN = 5


def play_through_node(
    settings: Settings, frames: Iterable[Frame]
) -> Iterator[tuple[Frame, str, Array]]:
    """For each sampled frame: what a subscriber received, in words, and the debug image."""
    with running_node(node_command(*settings_arguments(settings))) as rig:
        results = rig.results()
        pictures = rig.listen(Image, "waterline/debug_image")
        camera = rig.camera()
        decoded = ((frame, frame.image) for frame in frames if frame.image is not None)
        for count, (frame, image) in enumerate(decoded):
            camera.publish(image_message(image, header_at(frame.stamp_or_time_ns, frame.frame_id)))
            rig.spin(0.02)
            if count in sampled(settings):
                rig.wait_for(lambda: results and pictures, "a result")
                yield (
                    frame,
                    _describe(waterline_from(results.pop())),
                    decode_message(pictures.pop()),
                )


def _describe(result: Waterline) -> str:
    lines = [f"{result.status.value} in {1000 * result.processing_time:.0f} ms"]
    for line in result.polylines:
        shown = np.unique(np.linspace(0, len(line.points) - 1, POINTS_SHOWN).astype(int))
        points = " ".join(f"({x:.0f}, {y:.0f})" for x, y in line.points[shown])
        lines.append(
            f"  {len(line.points)} points, confidence {np.mean(line.confidences):.2f}: {points}"
        )
    return "\n".join(lines)
