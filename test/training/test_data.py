from dataclasses import fields, replace

import numpy as np
import pytest
from support import river, write_site

from deepwl_ros import InputError
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.training.data.boxes import read_boxes
from deepwl_ros.training.data.frames import load_frames, site_shares
from deepwl_ros.training.data.reflections import calm_water
from deepwl_ros.training.data.synthetic_obstacles import add_floats, add_obstacles, add_wall
from deepwl_ros.training.data.views import AugmentConfig, draw_views

IMAGE, WATER = river((320, 240))
DRAWINGS = {
    "wall": lambda image, mask, rng: add_wall(image, mask, [IMAGE[:80]], rng),
    "obstacles": lambda image, mask, rng: add_obstacles(image, mask, [], rng),
    "floats": add_floats,
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_drawn_thing_is_labelled_solid_and_its_reflection_water(name):
    solid = mirrored = 0
    for seed in range(20):
        image, mask = IMAGE.copy(), WATER * np.uint8(255)
        DRAWINGS[name](image, mask, np.random.default_rng(seed))
        changed, taken = (image != IMAGE).any(axis=2), WATER & (mask < 128)
        assert not mask[~WATER].any() and (taken & ~changed).sum() <= 0.02 * taken.sum()
        solid, mirrored = solid + taken.any(), mirrored + (changed & (mask == 255)).any()
    assert solid >= 17 and mirrored >= 12


def test_calm_water_leaves_the_bank_as_it_is():
    image = IMAGE.copy()
    calm_water(image, WATER * np.uint8(255), np.random.default_rng(0))
    changed = (image != IMAGE).any(axis=2)
    assert changed[WATER].mean() > 0.5 and not changed[~WATER].any()


def test_views_with_every_drawing_at_once_repeat_with_their_seed(site):
    frames = replace(load_frames(find_sites(site), 0.5), land=[IMAGE[:80]])
    shares = {each.name: 0.7 for each in fields(AugmentConfig) if isinstance(each.default, float)}
    config = AugmentConfig((160, 128), **shares | {"only_land": 0.1})
    first, second = (draw_views(frames, 150, config, np.random.default_rng(1)) for _ in range(2))
    assert first[0].shape == (150, 128, 160, 3) and first[1].shape == (150, 128, 160)
    np.testing.assert_array_equal(first[0], second[0])


def test_sites_without_a_stated_share_divide_the_rest_by_size(tmp_path):
    for name, count in (("a", 1), ("b", 16), ("c", 2)):
        write_site(tmp_path / name, [0] if count == 1 else range(count), (160, 120))
    sites = find_sites(tmp_path)
    np.testing.assert_allclose(site_shares(sites, {"c": 0.4}), [0.2, 0.4, 0.4])
    with pytest.raises(InputError, match="given for d, but the sites are a, b, c"):
        site_shares(sites, {"d": 0.4})
    with pytest.raises(InputError, match=r"add up to 1\.1"):
        site_shares(sites, {"a": 0.5, "b": 0.6})


@pytest.mark.parametrize(
    "text",
    [
        "stem,class,x0,y0,x1,y1\n7,buoy,1,2,3,4\n",
        '\ufeffstem, x0, y0, x1, y1\r\n"7", 3, 4, 1.0, 2\r\n\r\n,,,,\r\n',
        "Stem ,X0,Y0,X1,Y1\n7 ,1,2,3,4",
    ],
)
def test_boxes_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "boxes.csv").write_bytes(text.encode())
    assert read_boxes(tmp_path) == {"7": [(1, 2, 3, 4)]}


@pytest.mark.parametrize(
    "text",
    ["stem;x0;y0;x1;y1\n7;1;2;3;4", ""]
    + [f"stem,x0,y0,x1,y1\n{row}" for row in ("", "7,1,2", "7,nan,2,3,4", "7,inf,2,3,4")],
)
def test_boxes_that_cannot_be_read_are_named(tmp_path, text):
    (tmp_path / "boxes.csv").write_text(text)
    with pytest.raises(InputError, match=r"boxes\.csv"):
        read_boxes(tmp_path)
