import io

import cv2
import numpy as np
import pytest
from PIL import Image
from support import river

from deepwl_ros import InputError
from deepwl_ros.core.pictures import reduce_picture

END = b"\xff\xd9"
IMAGE = river((410, 308))[0]
KINDS = {
    "plain": [],
    "restart markers": [cv2.IMWRITE_JPEG_RST_INTERVAL, 26],
    "optimised": [cv2.IMWRITE_JPEG_OPTIMIZE, 1],
    "progressive": [cv2.IMWRITE_JPEG_PROGRESSIVE, 1],
}
each_kind = pytest.mark.parametrize("kind", KINDS)


def encode(image, kind):
    return cv2.imencode(".jpg", image, KINDS[kind])[1].tobytes()


def decode(jpeg, factor=1):
    data = np.frombuffer(jpeg, np.uint8)
    return reduce_picture(data, 0, lambda size: (size[0] // factor, size[1] // factor)).image


@each_kind
@pytest.mark.parametrize("image", [IMAGE, IMAGE[..., 1]], ids=["colour", "grey"])
@pytest.mark.parametrize("factor", [1, 2, 4])
def test_a_jpeg_that_lost_data_is_refused_though_it_has_an_end(kind, image, factor):
    jpeg = encode(image[:, :408] if factor == 4 else image, kind)
    at = len(jpeg) * 3 // 4
    for damaged in (
        jpeg[:at],
        jpeg[:at] + END,
        jpeg[: at // 4] + END,
        jpeg[: len(jpeg) * 98 // 100] + END,
        jpeg[: at // 2] + jpeg[at:],
        jpeg[:at] + bytes(4 * len(jpeg)) + END,
        jpeg[:at] + jpeg,
    ):
        with pytest.raises(InputError, match="truncated or damaged"):
            decode(damaged, factor)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_loss_is_found_wherever_exif_turns_it(orientation):
    exif, saved = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    Image.fromarray(IMAGE).save(saved, "JPEG", exif=exif)
    with pytest.raises(InputError, match="truncated"):
        decode(saved.getvalue()[: saved.tell() * 3 // 4] + END)


@each_kind
@pytest.mark.parametrize("foot", [None, 0, 128])
def test_a_whole_jpeg_is_taken_with_a_flat_foot_or_with_padding(kind, foot):
    image = IMAGE.copy()
    if foot is not None:
        image[150:] = foot
    jpeg = encode(image, kind)
    expected = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    for whole in (jpeg, jpeg + bytes(99), jpeg[:-2] + bytes(40) + END):
        np.testing.assert_array_equal(decode(whole), expected)


@each_kind
@pytest.mark.parametrize(
    ("size", "reduced"),
    [((408, 308), (102, 77)), ((410, 308), (205, 154)), ((409, 308), None), ((198, 150), None)],
)
def test_a_jpeg_shrinks_only_by_a_whole_factor_and_not_below_what_is_needed(kind, size, reduced):
    jpeg = encode(IMAGE[: size[1], : size[0]], kind)
    picture = reduce_picture(np.frombuffer(jpeg, np.uint8), 0, lambda _: (100, 75))
    assert picture.image.shape[1::-1] == (reduced or size) and picture.size == size
    np.testing.assert_array_equal(picture.full(), decode(jpeg))
