"""H.264 and H.265 topics. A frame is either exactly what a whole stream gives, or bad."""

from functools import cache

import numpy as np
import pytest
from rosbags import rosbag2
from support import river

from deepwl_ros import InputError
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import COMPRESSED, FFMPEG, FOXGLOVE, TopicSelection
from deepwl_ros.io.typestore import typestore
from deepwl_ros.io.video.decoder import PacketDecoder
from deepwl_ros.tools.benchmarks.encodings import encode_video

IMAGES = [np.roll(river((160, 120))[0], 3 * index, 1) for index in range(60)]
PERIOD = 10**8
X264, X265 = "scenecut=0:keyint=", "log-level=none:scenecut=0:open-gop=0:keyint="
MATRIX = ",".join(map(str, range(6, 22)))
STREAMS = {
    "h264": ("libx264", {"tune": "zerolatency", "x264-params": f"{X264}18"}),
    "h264 baseline": ("libx264", {"profile": "baseline", "x264-params": f"{X264}18"}),
    "h264 reordered": ("libx264", {"x264-params": f"{X264}18:slices=3:cqm4={MATRIX}"}),
    "h265": ("libx265", {"tune": "zerolatency", "x265-params": f"{X265}18"}),
    "h265 reordered": ("libx265", {"x265-params": f"{X265}18"}),
    "refreshed": ("libx264", {"tune": "zerolatency", "x264-params": f"{X264}8:intra-refresh=1"}),
}


@cache
def packets(name):
    return list(encode_video(IMAGES, *STREAMS[name]))


def decoded(packets):
    """Each frame's pixels or None, by its index."""
    decoder = PacketDecoder()
    frames = [each for data, index in packets for each in decoder.add(data, index * PERIOD)]
    frames += decoder.finish()
    return {stamp // PERIOD: frame and frame.to_ndarray().tobytes() for stamp, frame in frames}


@cache
def whole(name):
    return decoded(packets(name))


def bad_among(name, kept):
    found = decoded(kept)
    assert sorted(found) == sorted({index for _, index in kept})
    assert all(pixels in (None, whole(name)[index]) for index, pixels in found.items())
    return [index for index, pixels in found.items() if pixels is None]


@pytest.mark.parametrize("name", ["h264", "h264 baseline", "h265"])
@pytest.mark.parametrize(
    ("lost", "next_key"),
    [
        (range(3), 18),
        (range(22, 23), 36),
        (range(36, 37), 54),
        # After these, H.264's own numbers fit by chance.
        (range(35, 37), 54),
        (range(19, 35), 36),
    ],
)
def test_after_a_lost_packet_frames_are_bad_until_the_next_key_frame(name, lost, next_key):
    kept = [each for each in packets(name) if each[1] not in lost]
    assert bad_among(name, kept) == list(range(lost.stop, next_key))


@pytest.mark.parametrize("name", ["h264 reordered", "h265 reordered", "refreshed"])
def test_no_loss_gives_an_invented_frame_and_the_stream_recovers(name):
    assert list(whole(name)) == list(range(60)) and all(whole(name).values())
    for lost in range(16, 28):
        assert 59 not in bad_among(name, packets(name)[:lost] + packets(name)[lost + 1 :])


def test_a_cut_h264_packet_is_bad():
    cut = [(data[: len(data) // 2] if at == 22 else data, at) for data, at in packets("h264")]
    assert bad_among("h264", cut) == list(range(22, 36))


def test_a_frame_that_the_camera_dropped_before_encoding_is_no_loss():
    late = [(data, index + (index > 22)) for data, index in packets("h264")]
    assert all(decoded(late).values())


def test_parameter_sets_may_come_in_a_message_of_their_own():
    (first, _), *others = packets("h264")
    at = first.index(b"\0\0\1\x65")
    assert not bad_among("h264", [(first[:at], 0), (first[at:], 0), *others])


def test_a_camera_may_start_again_with_the_other_codec():
    both = packets("h264 reordered") + [(data, 60 + index) for data, index in packets("h265")]
    frames = decoded(both)
    assert list(frames) == list(range(120)) and all(frames.values())


def write(path, kind, packets, label):
    store = typestore()
    with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        topic = writer.add_connection("/cam/image/ffmpeg", kind, typestore=store)
        for sent, (data, index) in enumerate(packets):
            stamp = store.types["builtin_interfaces/msg/Time"](*divmod(index * PERIOD, 10**9))
            header = store.types["std_msgs/msg/Header"](stamp, "bow")
            data = np.frombuffer(data, np.uint8)
            fields = {
                COMPRESSED: (header, label, data),
                FFMPEG: (header, 160, 120, label, index, 0, False, data),
                FOXGLOVE: (stamp, "bow", data, label),
            }
            message = store.types[kind](*fields[kind])
            writer.write(topic, sent * PERIOD, store.serialize_cdr(message, kind))
    return path


@pytest.mark.parametrize(
    ("kind", "name", "label"),
    [
        (COMPRESSED, "h264", "h264"),
        (COMPRESSED, "h265", "jpeg"),
        (FFMPEG, "h264 reordered", "h264;yuv420p;bgr8;bgr8"),
        (FFMPEG, "h265", "libx264"),
        (FOXGLOVE, "h265 reordered", "h265"),
    ],
)
def test_a_bag_of_video_is_read_whatever_it_is_called(tmp_path, kind, name, label):
    bag = write(tmp_path / "bag", kind, packets(name), label)
    frames = list(read_frames(bag, TopicSelection("/cam/image"), range(1, 60, 2)))
    assert [frame.stamp_ns for frame in frames] == list(range(PERIOD, 60 * PERIOD, 2 * PERIOD))
    for frame in frames:
        errors = [np.abs(frame.image.astype(int) - image).mean() for image in IMAGES[:53]]
        assert frame.frame_id == "bow" and (frame.index > 52 or np.argmin(errors) == frame.index)


@pytest.mark.parametrize(
    ("sent", "label", "cause"),
    [
        (lambda: packets("h264")[1:9], "h264", "waits for a key frame"),
        (lambda: [(b"\x12\0\x0a\x0b", 0)], "av1", "send H.264 or H.265"),
    ],
)
def test_video_that_cannot_be_decoded_says_why(tmp_path, sent, label, cause):
    with pytest.raises(InputError, match=cause):
        list(read_frames(write(tmp_path / "bag", FFMPEG, sent(), label)))
