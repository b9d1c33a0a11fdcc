import cv2
import numpy as np
import pytest
from support import river, write_site

from deepwl_ros import InputError
from deepwl_ros.sources.labelled import find_sites


@pytest.mark.parametrize(
    "white", [np.uint8(1), np.uint8(255), np.uint16(65535), np.uint8([255, 255, 255])]
)
def test_masks_read_the_same_however_a_tool_saved_them(tmp_path, white):
    water = river((320, 240))[1]
    cv2.imwrite(str(write_site(tmp_path, [0]) / "masks" / "0.png"), water[..., None] * white)
    ((frame,),) = find_sites(tmp_path)
    np.testing.assert_array_equal(frame.water, water)


@pytest.mark.parametrize("values", [(0, 1, 2), (0, 76, 150), (0, 128, 255)])
def test_a_mask_of_several_classes_is_refused_rather_than_guessed(tmp_path, values):
    classes = np.uint8(values).repeat(80)[:, None].repeat(320, axis=1)
    cv2.imwrite(str(write_site(tmp_path, [0]) / "masks" / "0.png"), classes)
    with pytest.raises(InputError, match="black and white"):
        list(find_sites(tmp_path)[0])


def test_an_image_without_a_mask_is_named(tmp_path):
    (write_site(tmp_path, [0, 1]) / "masks" / "1.png").unlink()
    with pytest.raises(InputError, match=r"1\.png has no mask"):
        find_sites(tmp_path)
