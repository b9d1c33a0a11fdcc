import cv2
import numpy as np
import pytest
from PIL import Image
from support import river, write_site

from deepwl_ros import InputError
from deepwl_ros.io.labels.sites import find_sites


@pytest.mark.parametrize(
    "white", [np.uint8(1), np.uint8(255), np.uint16(65535), np.uint8([255, 255, 255])]
)
def test_masks_read_the_same_however_a_tool_saved_them(tmp_path, white):
    water = river((320, 240))[1]
    cv2.imwrite(str(write_site(tmp_path, [0]) / "masks" / "0.png"), water[..., None] * white)
    ((frame,),) = find_sites(tmp_path)
    np.testing.assert_array_equal(frame.water, water)


@pytest.mark.parametrize("values", [(0, 1, 2), (0, 76, 150), (0, 128, 255), (0, 1, 255)])
def test_a_mask_of_several_classes_is_refused_rather_than_guessed(tmp_path, values):
    classes = np.uint8(values).repeat(80)[:, None].repeat(320, axis=1)
    cv2.imwrite(str(write_site(tmp_path, [0]) / "masks" / "0.png"), classes)
    with pytest.raises(InputError, match="black and white"):
        list(find_sites(tmp_path)[0])


def test_an_image_without_a_mask_is_named(tmp_path):
    (write_site(tmp_path, [0, 1]) / "masks" / "1.png").unlink()
    with pytest.raises(InputError, match=r"1\.png has no mask"):
        find_sites(tmp_path)


def paletted(path, numbers, colours):
    picture = Image.fromarray(numbers.astype(np.uint8))
    picture.putpalette(colours)
    picture.save(path)


def only_water(site, **options):
    ((frame,),) = find_sites(site, **options)
    return frame.water


WATER = river((320, 240))[1]
CLASSES = np.where(WATER, 2, np.arange(240)[:, None] < 50)
COLOURS = [0, 0, 0, 9, 200, 9, 20, 60, 250]


def test_a_palette_of_one_class_or_of_black_and_white_needs_no_option(tmp_path):
    path = write_site(tmp_path, [0]) / "masks" / "0.png"
    for numbers, colours in ((WATER, [0, 0, 0, 128, 0, 0]), (~WATER, [255] * 3 + [0] * 3)):
        paletted(path, numbers, colours)
        np.testing.assert_array_equal(only_water(tmp_path), WATER)


def test_white_on_a_clear_ground_is_water_whatever_colour_the_ground_hides(tmp_path):
    path = write_site(tmp_path, [0]) / "masks" / "0.png"
    cv2.imwrite(str(path), np.dstack([np.full((240, 320, 3), 255), WATER * 255]).astype(np.uint8))
    np.testing.assert_array_equal(only_water(tmp_path), WATER)


@pytest.mark.parametrize(
    ("water", "listing", "text"),
    [
        ("2", None, None),
        ("#143CFA", None, None),
        (
            None,
            "labelmap.txt",
            "\ufeff# label:color_rgb:parts:actions\r\nsky:9,200,9::\r\nWater:20,60,250::\r\n",
        ),
        ("river", "class_names.txt", "_background_\nsky\nriver"),
    ],
)
def test_the_water_is_one_class_of_several_by_number_colour_or_name(tmp_path, water, listing, text):
    paletted(write_site(tmp_path, [0]) / "masks" / "0.png", CLASSES, COLOURS)
    if listing:
        (tmp_path / listing).write_bytes(text.encode())
    np.testing.assert_array_equal(only_water(tmp_path, water=water), WATER)


@pytest.mark.parametrize(
    ("water", "cause"), [(None, "values 0, 1, 2"), ("7", "holds 7"), ("sea", "no class names")]
)
def test_a_class_that_is_not_named_or_not_there_gets_a_message(tmp_path, water, cause):
    paletted(write_site(tmp_path, [0]) / "masks" / "0.png", CLASSES, COLOURS)
    with pytest.raises(InputError, match=cause):
        only_water(tmp_path, water=water)
