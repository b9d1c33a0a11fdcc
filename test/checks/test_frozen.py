import io

import av
import cv2
import numpy as np
import pytest
from support import noisy, river

from deepwl_ros.checks.frozen import FreezeCheck

RIVER = river()[0]
STUCK = noisy(RIVER, 0)


def first_frozen(images, rate=10, timeout=0.5):
    """The second from which all the rest are frozen, or None if none is."""
    check = FreezeCheck()
    frozen = [check.is_frozen(image, index / rate, timeout) for index, image in enumerate(images)]
    if not any(frozen):
        return None
    assert all(frozen[frozen.index(True) :])
    return frozen.index(True) / rate


def clocked(image, index):
    text = f"2024-05-01 12:00:{index / 10:05.2f}"
    return cv2.putText(image.copy(), text, (8, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255,) * 3, 2)


def jpeg(image, quality=80):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1)


def h264(images, **rate_control):
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        options = {"g": "10", "tune": "zerolatency", "preset": "veryfast", **rate_control}
        stream = container.add_stream("libx264", 10, options, width=640, height=480)
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    with av.open(io.BytesIO(file.getvalue())) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


STUCK_CAMERAS = {
    "the same picture": lambda: [STUCK] * 25,
    "grey": lambda: [STUCK[..., 1]] * 25,
    "under a clock": lambda: [clocked(STUCK, index) for index in range(25)],
    "under a clock, as JPEG": lambda: [jpeg(clocked(STUCK, index)) for index in range(25)],
    "as JPEG of changing quality": lambda: [jpeg(STUCK, 78 + i % 3) for i in range(25)],
    "as H.264": lambda: h264([STUCK] * 25, qp="23"),
    "under a clock, as H.264": lambda: h264(
        [clocked(STUCK, index) for index in range(25)], qp="23"
    ),
    "two buffers": lambda: [STUCK, noisy(RIVER, 1)] * 12,
    "four buffers": lambda: [noisy(np.roll(RIVER, 3 * i, 1), i) for i in range(4)] * 6,
}


@pytest.mark.parametrize("camera", STUCK_CAMERAS)
def test_a_repeated_picture_is_frozen_within_a_second(camera):
    assert 0.5 <= first_frozen(STUCK_CAMERAS[camera]()) <= 1


def test_an_encoder_that_keeps_refining_the_picture_only_delays_that():
    assert first_frozen(h264([STUCK] * 25, crf="23")) <= 2


def test_new_versions_of_a_frozen_picture_do_not_thaw_it():
    versions = [noisy(STUCK, index, 1) for index in range(20)]
    assert first_frozen([STUCK] * 8 + versions) == 0.5


LIVE_CAMERAS = {
    "moored, as H.264": lambda: h264([noisy(RIVER, index) for index in range(25)], qp="20"),
    "moored": lambda: [noisy(RIVER, index) for index in range(25)],
    "moored, with little noise": lambda: [noisy(RIVER, index, 1) for index in range(25)],
    "moored, as JPEG": lambda: [jpeg(noisy(RIVER, index)) for index in range(25)],
    "each frame sent three times": lambda: [noisy(RIVER, index // 3) for index in range(25)],
    "mostly burnt out": lambda: [cv2.add(noisy(RIVER, i), (160,) * 3 + (0,)) for i in range(25)],
    "blank": lambda: [np.zeros_like(RIVER)] * 25,
}


@pytest.mark.parametrize("camera", LIVE_CAMERAS)
def test_a_still_scene_is_not(camera):
    assert first_frozen(LIVE_CAMERAS[camera]()) is None


def test_a_slow_camera_may_send_a_frame_twice():
    assert first_frozen([noisy(RIVER, index // 2) for index in range(6)], rate=1) is None


def test_a_timeout_of_zero_turns_it_off():
    assert first_frozen([STUCK] * 25, timeout=0) is None


def test_a_new_picture_ends_it():
    check = FreezeCheck()
    assert [check.is_frozen(STUCK, now, 0.5) for now in (0, 0.3, 0.6)] == [False, False, True]
    assert not check.is_frozen(noisy(RIVER, 1), 0.7, 0.5)
