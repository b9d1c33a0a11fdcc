import struct

import av
import cv2
import numpy as np
import pytest
from support import river

from deepwl_ros.io.readers.reader import read_frames

IMAGE = river((320, 240))[0]


def write(path, codec, count, damage=lambda index, data: data):
    with av.open(str(path), "w") as container:
        pixels = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream = container.add_stream(codec, 10, {"g": "4", "bf": "0"}, width=320, height=240)
        stream.codec_context.pix_fmt = pixels
        frames = [av.VideoFrame.from_ndarray(np.roll(IMAGE, i, 1), "bgr24") for i in range(count)]
        packets = [packet for frame in [*frames, None] for packet in stream.encode(frame)]
        for index, packet in enumerate(packets):
            if not (data := damage(index, bytes(packet))):
                continue
            kept = av.Packet(data)
            kept.stream, kept.time_base = stream, packet.time_base
            kept.pts, kept.dts, kept.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
            container.mux(kept)
    return path


def matrix(a, b, c, d):
    return struct.pack(">9i", *(each << 16 for each in (a, b, 0, c, d, 0, 0, 0)), 1 << 30)


@pytest.mark.parametrize(
    "shown",
    [(a, 0, 0, d) for a in (1, -1) for d in (1, -1)]
    + [(0, b, c, 0) for b in (1, -1) for c in (1, -1)],
)
def test_a_video_is_turned_and_mirrored_as_its_header_says(tmp_path, shown):
    path = write(tmp_path / "v.mp4", "libx264", 1)
    (stored,) = read_frames(path)
    movie, _, track = path.read_bytes().rpartition(matrix(1, 0, 0, 1))
    path.write_bytes(movie + matrix(*shown) + track)

    # MP4's own rule: the point x, y goes to the row vector (x, y) times the matrix.
    linear = np.reshape(shown, (2, 2)).T
    corner = linear @ [319, 239]
    affine = np.column_stack([linear, -np.minimum(corner, 0)]).astype(float)
    expected = cv2.warpAffine(stored.image, affine, (abs(corner) + 1).tolist())
    (frame,) = read_frames(path)
    np.testing.assert_array_equal(frame.image, expected)
    (small,) = read_frames(path, working=lambda size: (size[0] // 2, size[1] // 2))
    halved = cv2.resize(expected, None, fx=0.5, fy=0.5)
    assert cv2.absdiff(small.picture.image, halved).mean() < 3


@pytest.mark.parametrize(("codec", "bad"), [("mjpeg", [4]), ("mpeg4", [4, 5, 6, 7])])
def test_a_cut_frame_is_bad_and_so_are_those_built_on_it(tmp_path, codec, bad):
    def cut(index, data):
        return data[: len(data) * 3 // 4] + b"\xff\xd9" if index == 4 else data

    frames = list(read_frames(write(tmp_path / "v.avi", codec, 10, cut)))
    assert [frame.stamp_ns for frame in frames] == [index * 10**8 for index in range(10)]
    assert [frame.index for frame in frames if frame.fault] == bad


@pytest.mark.parametrize("name", ["v.mp4", "v.ts"])
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_no_frame_is_built_on_a_lost_packet(tmp_path, name, codec):
    path = write(tmp_path / name, codec, 10, lambda index, data: data * (index != 5))
    whole = [frame.stamp_ns for frame in read_frames(path) if not frame.fault]
    assert [(stamp - whole[0]) // 10**8 for stamp in whole] == [0, 1, 2, 3, 4, 8, 9]


@pytest.mark.parametrize("codec", ["mjpeg", "mpeg4"])
def test_sampled_frames_are_those_of_a_full_read(tmp_path, codec):
    path = write(tmp_path / "v.mkv", codec, 10)
    whole, sampled = list(read_frames(path)), list(read_frames(path, spacing=0.25))
    assert [each.index for each in sampled] == [0, 3, 6, 9] and sampled[1].total == 10
    for frame in sampled:
        assert frame.stamp_ns == whole[frame.index].stamp_ns
        np.testing.assert_array_equal(frame.image, whole[frame.index].image)
