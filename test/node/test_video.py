import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nodes import diagnosis, parameters, start
from sensor_msgs.msg import CompressedImage
from support import river

from deepwl_ros.io.readers.frame import stamp_of
from deepwl_ros.node.message_types import header_at
from deepwl_ros.tools.benchmarks.encodings import encode


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_video_is_decoded_past_skipped_frames_and_is_bad_after_a_lost_packet(codec):
    images = (np.roll(river()[0], 3 * index, 1) for index in range(34))
    with start(*parameters(sample_interval=3)) as rig:
        results, reports = rig.results(), rig.listen(DiagnosticArray, "/diagnostics")
        camera = rig.camera(CompressedImage, "camera/image_raw/compressed")
        first = time.time_ns()
        sent = [each for each in enumerate(encode(images, codec)) if each[0] != 20]
        for count, (index, fields) in enumerate(sent):
            header, before = header_at(first + index * 10**8), len(results)
            camera.publish(CompressedImage(header=header, format=codec, data=bytes(fields["data"])))
            rig.spin(0.02)
            if count % 3 == 0 and not 20 < index < 30:
                rig.wait_for(lambda before=before: len(results) > before, "a result")
        _, counts = diagnosis(rig, reports, "no frames arrive")
    answered = [(stamp_of(each.header) - first) // 10**8 for each in results]
    assert answered == [0, 3, 6, 9, 12, 15, 18, 31] and all(each.polylines for each in results)
    assert int(counts["bad_frames"]) + int(counts["frames_superseded"]) == 3
