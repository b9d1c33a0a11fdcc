import struct
import tracemalloc
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sensor_msgs.msg import CompressedImage, Image
from support import by_cv_bridge, png, river

from deepwl_ros import InputError
from deepwl_ros.core.pictures import read_image
from deepwl_ros.io.image_codecs import decode_message
from deepwl_ros.io.pixel_layouts import LAYOUTS

WIDTH, HEIGHT = 160, 120


def message(encoding, pixels, padding=0, big_endian=False, height=HEIGHT):
    rows = (pixels.byteswap() if big_endian else pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    return Image(
        height=height,
        width=WIDTH,
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.tobytes(),
    )


def noise(encoding):
    layout = LAYOUTS[encoding]
    shape = (int(HEIGHT * layout.rows_per_row), WIDTH, layout.channels)
    return np.random.default_rng(0).integers(0, 2**layout.bits, shape, f"u{layout.bits // 8}")


def test_pixels_equal_those_of_cv_bridge_for_every_encoding_it_knows():
    known = [name for name in LAYOUTS if name[-1] in "68" or name == "yuv422"]
    messages = [message(name, noise(name)) for name in known]
    assert len(known) == 19
    for each, expected in zip(messages, by_cv_bridge(messages), strict=True):
        np.testing.assert_array_equal(decode_message(each), expected, each.encoding)


@pytest.mark.parametrize("encoding", LAYOUTS)
def test_padding_and_byte_order_change_nothing(encoding):
    odd = message(encoding, noise(encoding), padding=7, big_endian=True)
    np.testing.assert_array_equal(
        decode_message(odd), decode_message(message(encoding, noise(encoding)))
    )


@pytest.mark.parametrize("encoding", ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"])
def test_each_yuv_layout_shows_red_as_red(encoding):
    y, u, v = 81, 90, 240
    if encoding.startswith("nv"):
        colour = np.tile([u, v] if encoding == "nv12" else [v, u], (HEIGHT // 2, WIDTH // 2))
        pixels = np.vstack([np.full((HEIGHT, WIDTH), y), colour])
    else:
        pixels = np.tile(
            [u, y, v, y] if encoding in ("yuv422", "uyvy") else [y, u, y, v], (HEIGHT, WIDTH // 2)
        )
    assert (
        np.abs(decode_message(message(encoding, pixels.astype(np.uint8))) - [0, 0, 255]).max() <= 2
    )


@pytest.mark.parametrize(
    "description", ["png", "", "rgb8; png compressed bgr8", "nv24; jpeg compressed bgr8"]
)
def test_compressed_frames_decode(description):
    image = river()[0]
    np.testing.assert_array_equal(
        decode_message(CompressedImage(format=description, data=png(image))), image
    )


def test_a_compressed_mosaic_gets_its_colours():
    mosaic = noise("bayer_rggb8")
    compressed = CompressedImage(format="bayer_rggb8; png compressed ", data=png(mosaic))
    np.testing.assert_array_equal(
        decode_message(compressed), decode_message(message("bayer_rggb8", mosaic))
    )


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_fewer_bits_in_sixteen_give_the_same_picture_from_every_source(tmp_path, bits):
    colour = river((WIDTH, HEIGHT))[0]
    for name, image in (("bgr", colour), ("mono", colour[..., 1]), ("bayer_rggb", colour[..., 1])):
        deep = np.round(image * ((2**bits - 1) / 255)).astype(np.uint16)
        decoded = [
            decode_message(message(f"{name}16", deep)),
            decode_message(CompressedImage(format=f"{name}16; png compressed ", data=png(deep))),
        ]
        for suffix in () if name == "bayer_rggb" else ("png", "tif"):
            cv2.imwrite(str(tmp_path / f"deep.{suffix}"), deep)
            decoded.append(read_image(tmp_path / f"deep.{suffix}"))
        for each in decoded:
            expected = decode_message(message(f"{name}8", np.ascontiguousarray(image)))
            np.testing.assert_allclose(each.astype(int), expected, atol=1)


def test_the_noise_of_a_dark_sixteen_bit_frame_stays_black():
    dark = np.random.default_rng(0).normal(600, 100, (HEIGHT, WIDTH)).astype(np.uint16)
    assert decode_message(message("mono16", dark)).max() <= 5


def test_each_kind_of_bad_frame_is_named():
    jpeg = cv2.imencode(".jpg", river()[0])[1].tobytes()
    depth = np.zeros((HEIGHT, WIDTH), np.uint16)
    for bad, cause in [
        (Image(encoding="bgr8"), "0x0"),
        (message("bgr8", noise("bgr8")[:-1]), "truncated"),
        (message("bgr8", noise("mono8")), "truncated"),
        (message("16UC1", depth), "16UC1.*not a camera picture"),
        (message("nv21", noise("nv21"), height=121), "cannot be 160x121"),
        (CompressedImage(format="jpeg"), "truncated"),
        (CompressedImage(format="jpeg", data=jpeg[: len(jpeg) // 2]), "truncated"),
        (CompressedImage(format="16UC1; png compressed ", data=png(depth)), "not a camera picture"),
    ]:
        with pytest.raises(InputError, match=cause):
            decode_message(bad)


def in_buffer(image, encoding, buffer, step):
    """`image` in the top left corner of a larger buffer."""
    height, width = image.shape[:2]
    data = cv2.copyMakeBorder(image, 0, buffer[1] - height, 0, buffer[0] - width, 0).tobytes()
    return Image(height=height, width=width, encoding=encoding, step=step, data=data)


@pytest.mark.parametrize(
    ("size", "buffer"),
    [((410, 308), (416, 320)), ((414, 308), (416, 308)), ((820, 616), (832, 624))],
)
def test_a_wrong_step_is_a_bad_frame_but_spare_rows_are_not(size, buffer):
    image, width = river(size)[0], size[0]
    grey, bgra = (cv2.cvtColor(image, to) for to in (cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA))
    for bad, cause in [
        (in_buffer(image, "bgr8", buffer, 3 * width), f"rows are {3 * buffer[0]} bytes apart"),
        (in_buffer(grey, "mono8", buffer, width), f"rows are {buffer[0]} bytes apart"),
        (in_buffer(bgra, "bgr8", size, 3 * width), f"rows are {4 * width} bytes apart"),
        (in_buffer(bgra, "bgr8", size, 4 * width), "pixels take 4 bytes each"),
    ]:
        with pytest.raises(InputError, match=cause):
            decode_message(bad)
    for good in (buffer, (width, size[1] + 12), (2 * width, size[1])):
        decoded = decode_message(in_buffer(image, "bgr8", good, 3 * good[0]))
        np.testing.assert_array_equal(decoded, image)


def decodes_or_is_refused(message):
    try:
        image = decode_message(message)
    except InputError:
        return None
    assert image.dtype == np.uint8 and image.shape[2:] == (3,)
    return image


SIDES = st.sampled_from([0, 1, 119, 120, 121, 160, 161, 162, 8193, 2**32 - 1])


@settings(max_examples=600)
@given(
    st.sampled_from(sorted(LAYOUTS)) | st.sampled_from(["", "32FC1", "BGR8"]) | st.text(max_size=5),
    SIDES | st.integers(160, 170),
    SIDES | st.integers(120, 130),
    st.sampled_from([0, 1, 2, 3, 4, 6, 8]),
    st.integers(0, 3),
    st.sampled_from([0, 0.5, 1, 1.5, 2]),
    st.integers(-2, 2),
    st.booleans(),
)
def test_any_raw_frame_gives_an_image_or_the_one_error(
    encoding, width, height, pixel_bytes, padding, rows_per_row, extra, big_endian
):
    step = min(width * pixel_bytes + padding, 2**32 - 1)
    data = bytes(int(np.clip(float(step) * height * rows_per_row + extra, 0, 10**6)))
    fields = {"encoding": encoding, "width": width, "height": height, "step": step}
    image = decodes_or_is_refused(SimpleNamespace(**fields, is_bigendian=big_endian, data=data))
    assert image is None or image.shape[:2] == (height, width)


@settings(max_examples=200)
@given(
    st.sampled_from([".jpg", ".png"]),
    st.sampled_from(["jpeg", "bayer_rggb8; png compressed ", "bayer_bggr16; png", ""]),
    st.integers(0, 700),
    st.binary(max_size=6),
    st.sampled_from([1, 1, 0.5, 0.01]),
)
def test_any_compressed_frame_gives_an_image_or_the_one_error(codec, description, at, junk, share):
    data = bytearray(cv2.imencode(codec, river((WIDTH, HEIGHT))[0])[1].tobytes())
    data[at : at + len(junk)] = junk
    image = decodes_or_is_refused(
        SimpleNamespace(format=description, data=data[: int(share * len(data))])
    )
    assert image is not None or junk or share < 1


@pytest.mark.parametrize("side", [9000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    data = bytearray(cv2.imencode(".jpg", river()[0])[1].tobytes())
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"8K|8192x4320"):
        decode_message(SimpleNamespace(format="jpeg", data=data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
