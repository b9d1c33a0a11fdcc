"""A frame that is decoded small gives the result of the frame as it was sent."""

import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support import deepwl, noisy, river, write_bag

from deepwl_ros import Pipeline
from deepwl_ros.core.imaging import resize, size_of
from deepwl_ros.core.sensors import FrameInfo
from deepwl_ros.io.image_codecs import decode_message, reduce_message
from deepwl_ros.io.pixel_layouts import LAYOUTS
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.writers.recording import recording
from deepwl_ros.tools.benchmarks.encodings import encode

SIZE = (1920, 1080)


def sent(image, encoding):
    return SimpleNamespace(**next(encode([image], encoding)))


@pytest.mark.parametrize("encoding", [*LAYOUTS, "jpeg"])
@pytest.mark.parametrize("small", [(160, 120), (130, 98), (64, 48)])
def test_each_encoding_keeps_its_colours_and_their_places(encoding, small):
    spots = np.random.default_rng(0).integers(30, 225, (6, 8, 3), np.uint8)
    message = sent(cv2.resize(spots, (320, 240)), encoding)
    picture, full = reduce_message(message, lambda _: small), decode_message(message)
    assert picture.size == (320, 240) and small <= size_of(picture.image) <= (160, 120)
    difference = cv2.absdiff(picture.image, resize(full, size_of(picture.image)))
    assert difference.mean() < 2 * 160 / small[0]
    np.testing.assert_array_equal(picture.full(), full)


@pytest.mark.parametrize(
    ("encoding", "turns"), [("jpeg", 0), ("jpeg", 1), ("bayer_rggb16", 0), ("yuyv", 2)]
)
def test_the_line_is_in_the_pixels_of_the_frame_as_sent(encoding, turns):
    message = sent(np.ascontiguousarray(np.rot90(river(SIZE)[0], turns)), encoding)
    pipeline, frame = Pipeline(camera_roll=90 * turns), FrameInfo(None, 0)
    picture = reduce_message(message, pipeline.working_size)
    assert picture.image.size <= 3 * np.prod(SIZE) / 4
    line = pipeline.detect(picture.image, frame, picture.size).waterline
    expected = pipeline.detect(picture.full(), frame).waterline
    assert (line.width, line.height) == (expected.width, expected.height) == picture.size
    points, others = (
        np.concatenate([each.points for each in found.polylines]) for found in (line, expected)
    )
    assert np.median(np.linalg.norm(points[:, None] - others, axis=2).min(axis=1)) < 3


@pytest.mark.parametrize("encoding", ["jpeg", "nv12"])
def test_a_moored_boat_is_not_frozen_though_shrinking_smooths_its_noise(encoding):
    pipeline, image = Pipeline(freeze_timeout=0.2), river((3840, 2160))[0]
    pictures = [
        reduce_message(sent(noisy(image, seed, level=2), encoding), pipeline.working_size)
        for seed in range(4)
    ]
    faults = [
        pipeline.detect(each.image, FrameInfo(n / 5, n / 5), each.size).fault
        for n, each in enumerate(pictures + pictures[-1:] * 3)
    ]
    assert not any(faults[:4]) and "frozen" in faults[-1]


@pytest.mark.parametrize("name", ["frames/0.jpg", "clip.mp4", "bag"])
def test_the_commands_read_small_and_keep_overlays_whole(tmp_path, name):
    image, source = river(SIZE)[0], tmp_path / name
    if name == "bag":
        write_bag(source, "mcap", {"/camera": [image]})
    else:
        source.parent.mkdir(exist_ok=True)
        with recording(source) as add:
            add(image, 0.0)
    (frame,) = read_frames(source, working=Pipeline().working_size)
    assert frame.picture.image.size <= image.size / 4 and size_of(frame.image) == SIZE
    assert cv2.absdiff(frame.picture.image, resize(image, size_of(frame.picture.image))).mean() < 4

    found = json.loads(deepwl("detect", source, "--overlay", tmp_path / "overlay.png"))
    assert tuple(found["size"]) == SIZE
    assert size_of(cv2.imread(str(tmp_path / "overlay.png"))) == SIZE
