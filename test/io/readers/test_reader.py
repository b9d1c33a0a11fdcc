from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from support import png, river, write_bag, write_video

from deepwl_ros import InputError
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import TopicSelection

IMAGES = [river((320, 240), seed)[0] for seed in range(3)]


def test_a_folder_is_read_in_counting_order_without_its_clutter(tmp_path):
    for name in ("f10.PNG", "f2.png", "f1.jpg"):
        cv2.imwrite(str(tmp_path / name), IMAGES[0])
    for name in ("._f1.jpg", "Thumbs.db"):
        (tmp_path / name).write_text("clutter")
    assert [frame.name for frame in read_frames(tmp_path)] == ["f1.jpg", "f2.png", "f10.PNG"]
    assert [frame.index for frame in read_frames(tmp_path, wanted={0, 2})] == [0, 2]


def test_a_picture_is_read_or_named(tmp_path):
    for name in ("a.HEIC", "b.dng", "c.avif"):
        (tmp_path / name).write_text("pixels")
    for path in (tmp_path, tmp_path / "a.HEIC"):
        with pytest.raises(InputError, match=r"a\.HEIC .*cannot be read; save .* as JPEG"):
            list(read_frames(path))
    (tmp_path / "b.jfif").write_bytes(cv2.imencode(".jpg", IMAGES[0])[1])
    losses = []
    assert [frame.name for frame in read_frames(tmp_path, report=losses.append)] == ["b.jfif"]
    assert len(losses) == 1 and "a.HEIC and 1 more cannot be read" in losses[0]


def test_a_video_with_a_false_rate_gives_every_frame_in_order_with_true_stamps(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    stamps = [0, 40, 90, 300, 340]
    frames = list(read_frames(write_video(Path("at12:30.mp4"), stamps)))
    assert [frame.stamp_ns for frame in frames] == [stamp * 10**6 for stamp in stamps]
    assert [round(frame.image.mean() / 20) for frame in frames] == [0, 1, 2, 3, 4]


def test_a_frame_that_the_decoder_had_to_patch_up_is_a_fault(tmp_path):
    path = tmp_path / "cut.avi"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=10, width=320, height=240)
        for image in np.random.default_rng(0).integers(0, 256, (3, 240, 320, 3), np.uint8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    path.write_bytes(path.read_bytes()[:-5000])
    assert [frame.fault for frame in read_frames(path)] == ["", "", "the video frame is damaged"]


@pytest.mark.parametrize(
    ("storage", "name", "inner"),
    [
        ("mcap", "trip", ""),
        ("mcap", "trip", "trip.mcap"),
        ("sqlite3", "trip", ""),
        ("sqlite3", "trip", "trip.db3"),
        ("ros1", "trip.bag", ""),
    ],
)
def test_every_kind_of_bag_gives_its_only_camera(tmp_path, storage, name, inner):
    bag = write_bag(tmp_path / name, storage, {"/cam": IMAGES, "/log": ["hello"]})
    frames = list(read_frames(bag / inner, wanted={0, 2}))
    assert [(each.index, each.stamp_ns, each.frame_id) for each in frames] == [
        (0, 100_000_005_000, "bow"),
        (2, 102_000_005_000, "bow"),
    ]
    np.testing.assert_array_equal([each.image for each in frames], IMAGES[::2])


def test_a_topic_is_chosen_by_name_and_carries_its_compressed_suffix(tmp_path):
    bag = write_bag(
        tmp_path / "trip", "mcap", {"/left": IMAGES[:1], "/right/compressed": [png(IMAGES[1])]}
    )
    (frame,) = read_frames(bag, TopicSelection("right"))
    np.testing.assert_array_equal(frame.image, IMAGES[1])
    for topic, cause in ((None, "several Image topics"), ("/aft", "no Image topic /aft")):
        with pytest.raises(InputError, match=f"{cause}.*/left, /right/compressed"):
            list(read_frames(bag, TopicSelection(topic)))


def test_a_bag_with_nothing_to_see_is_refused(tmp_path):
    with pytest.raises(InputError, match="no Image, CompressedImage or video"):
        list(read_frames(write_bag(tmp_path / "mute", "mcap", {"/log": ["hello"]})))
    with pytest.raises(InputError, match=r"no frame of .* can be used: .*truncated"):
        list(read_frames(write_bag(tmp_path / "junk", "mcap", {"/cam": [b"junk"]})))
