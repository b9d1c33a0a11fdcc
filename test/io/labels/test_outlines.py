"""The same scene as LabelMe, CVAT and COCO save it: water below row 100, with a boat on it."""

import base64
import json

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco_mask
from support import deepwl, png, refusal, river, write_bag

from deepwl_ros import InputError
from deepwl_ros.io.labels.reader import read_labels
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.tools.picking import spread_out

EXPECTED = np.zeros((240, 320), bool)
EXPECTED[100:] = True
EXPECTED[150:170, 40:90] = False
WATER = {
    "label": "Water",
    "shape_type": "polygon",
    "points": [[0, 100], [320, 100], [320, 240], [0, 240]],
}
BOAT = {"label": "båt", "shape_type": "rectangle", "points": [[90, 170], [40, 150]]}
PAINTED_BOAT = {
    **BOAT,
    "shape_type": "mask",
    "points": [[40, 150], [89, 169]],
    "mask": base64.b64encode(png(np.ones((20, 50), np.uint8))).decode(),
}


def labelme(*shapes):
    content = {
        "shapes": shapes,
        "imagePath": "..\\frames\\a.jpg",
        "imageWidth": 320,
        "imageHeight": 240,
    }
    return json.dumps(content, indent=2, ensure_ascii=False)


def cvat(boat='<box label="båt" xtl="40" ytl="150" xbr="90" ybr="170" z_order="1"/>'):
    return f"""<annotations>\n<version>1.1</version>
<image id="0" name="day 1\\a.jpg" width="320" height="240">{boat}<tag label="sunny"/>
<polygon label="water" points="0,100;320,100;320.00,240;0,240" z_order="0"/></image>
<image id="1" name="skipped.jpg" width="320" height="240"/></annotations>"""


def coco(boat):
    return json.dumps(
        {
            "categories": [{"id": 3, "name": "water"}, {"id": 1, "name": "båt"}],
            "images": [
                {"id": number, "file_name": name, "width": 320, "height": 240}
                for number, name in ((7, "images/a.jpg"), (8, "skipped.jpg"))
            ],
            "annotations": [
                {
                    "image_id": 7,
                    "category_id": 1,
                    "area": 1000,
                    "bbox": [40, 150, 50, 20],
                    "segmentation": boat,
                },
                {
                    "image_id": 7,
                    "category_id": 3,
                    "area": 44800,
                    "segmentation": [np.ravel(WATER["points"]).tolist()],
                },
            ],
        },
        indent=1,
        ensure_ascii=False,
    )


BOAT_RUNS = [40 * 240 + 150, *[20, 220] * 49, 20, 70 + 230 * 240]
PACKED = coco_mask.frPyObjects({"size": [240, 320], "counts": BOAT_RUNS}, 240, 320)[
    "counts"
].decode()
FILES = {
    "labelme": ("a.json", labelme(WATER, BOAT)),
    "labelme mask": ("a.json", labelme(WATER, PAINTED_BOAT)),
    "cvat": ("annotations.xml", cvat()),
    "cvat mask": (
        "annotations.xml",
        cvat(
            '<mask label="båt" rle="0, 1000" left="40" top="150" width="50" '
            'height="20" z_order="2"/>'
        ),
    ),
    "coco box": ("instances.json", coco([])),
    "coco runs": ("instances.json", coco({"size": [240, 320], "counts": BOAT_RUNS})),
    "coco packed": ("instances.json", coco({"size": [240, 320], "counts": PACKED})),
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_tool_gives_the_same_mask_however_the_file_was_saved(tmp_path, kind, encoding):
    name, text = FILES[kind]
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (tmp_path / "calibration.json").write_text('{"fx": 900}')
    labels = read_labels(tmp_path, None)
    assert list(labels) == ["a"], "a frame with no shape is unlabelled, not dry"
    np.testing.assert_array_equal(labels["a"].load((320, 240)), EXPECTED)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.json": labelme(BOAT)}, "nothing in .* is labelled water; give --water one of 'båt'"),
        ({"a.json": labelme(WATER, {**BOAT, "label": "watr"})}, "both 'water' and 'watr'"),
        ({"a.json": labelme(BOAT, WATER)}, "'båt' is wholly under another shape"),
        ({"a.json": labelme({**WATER, "shape_type": "linestrip"})}, "use a polygon"),
        ({"a.json": labelme({**WATER, "points": [[0, 0], [1e9, 0], [5, 5]]})}, "far outside"),
        ({"a.json": labelme(WATER)[:-30]}, "a.json is not whole LabelMe or COCO JSON"),
        ({"a.json": labelme(WATER, BOAT).encode("cp1252")}, "a.json is not UTF-8"),
        ({"a.json": labelme(WATER), "b.xml": cvat()}, "both label frame a"),
        ({"b.xml": "<annotations><track/></annotations>"}, "CVAT for images"),
        ({"b.xml": cvat()[:-9]}, "b.xml is not whole CVAT XML"),
        ({"c.json": coco({"size": [240, 320], "counts": [5, 5]})}, "do not fill"),
    ],
)
def test_what_is_ambiguous_or_broken_gets_a_message(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path, None)["a"].load((320, 240))


def test_picking_takes_the_least_certain_first_and_then_what_differs():
    sketches = np.array([[0.0], [0.1], [10], [10], [20]])
    assert spread_out(np.array([0.9, 0.8, 0.3, 0.1, 0.01]), sketches, 2) == [0, 2]
    assert len(spread_out(np.ones(5), sketches, 9)) == 4


@pytest.mark.parametrize("tool", ["labelme", "cvat"])
def test_picked_frames_read_back_as_labels_of_their_bag(tmp_path, tool):
    scenes = [river(seed=seed) for seed in (0, 0, 1, 2)]
    bag = write_bag(
        tmp_path / "trip", "mcap", {"/cam": [*(image for image, _ in scenes), 0 * scenes[0][0]]}
    )
    picked = tmp_path / "picked"
    assert "3 frames with model-labelled" in deepwl("pick", bag, "-o", picked, "--tool", tool)
    warnings = []
    (site,) = find_sites(picked, report=warnings.append)
    assert len(warnings) == 1 and warnings[0].startswith("3 of the 3 frames")
    for frame in site:
        image, water = scenes[int(frame.name.removesuffix(".png"))]
        np.testing.assert_array_equal(frame.image, image)
        assert (frame.water == water).mean() > 0.98
    deepwl(
        "evaluate",
        bag,
        "--labels",
        picked,
        "--no-track",
        "--require",
        "f1>0.95",
        "--require",
        "labelled>=3",
    )
    assert "never overwritten" in refusal("deepwl", "pick", bag, "-o", picked)

    first = picked / ("images/000000.json" if tool == "labelme" else "annotations.xml")
    first.write_text(first.read_text().replace(".5,", ".83,", 1))
    deepwl("evaluate", picked, "--report", tmp_path / "report.html")
    assert "2 of the 3 frames" in (tmp_path / "report.html").read_text()


def test_two_pictures_with_one_stem_are_both_picked_but_share_no_label(tmp_path):
    for seed, name in enumerate(("a.jpg", "a.png")):
        cv2.imwrite(str(tmp_path / name), river((320, 240), seed)[0])
    deepwl("pick", tmp_path, "-o", tmp_path / "picked")
    (site,) = find_sites(tmp_path / "picked")
    assert len({frame.image.tobytes() for frame in site}) == 2
    (tmp_path / "a.json").write_text(labelme(WATER))
    (tmp_path / "picked").rename(tmp_path / ".picked")
    with pytest.raises(InputError, match=r"a\.jpg or .*a\.png; rename one"):
        find_sites(tmp_path)


def test_outlines_by_hand_are_not_taken_for_the_models(tmp_path):
    picked = [[0, 100.5], [160.5, 99.5], [320, 100.5], [320, 240], [0, 240]]
    as_coco = json.loads(coco([]))
    as_coco["annotations"] = [
        as_coco["annotations"][1] | {"segmentation": [np.ravel(picked).tolist()]}
    ]
    for text, is_uncorrected in [
        (json.dumps(as_coco), True),
        (labelme({**WATER, "points": picked}), True),
        (labelme({**WATER, "points": picked}, BOAT), False),
        (labelme(WATER), False),
        (labelme({**WATER, "points": [[0, 0], [320, 0], [320, 240], [0, 240]]}), False),
    ]:
        (tmp_path / "a.json").write_text(text)
        assert read_labels(tmp_path, None)["a"].is_uncorrected == is_uncorrected
