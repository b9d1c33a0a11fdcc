"""Whole exports, laid out as CVAT, Ultralytics, Roboflow and LabelImg lay them out."""

import json
from zipfile import ZipFile

import numpy as np
import pytest
from support import deepwl, png, river, write_video

from deepwl_ros import InputError
from deepwl_ros.io.labels.sites import find_sites

IMAGE = png(river((320, 240))[0])
EXPECTED = np.zeros((240, 320), bool)
EXPECTED[120:] = True
EXPECTED[150:180, 40:80] = False
WATER, BOAT = [0, 120, 320, 120, 320, 240, 0, 240], [40, 150, 80, 150, 80, 180, 40, 180]
OUTLINES = "0 0.125 0.625 0.25 0.625 0.25 0.75 0.125 0.75\n1 0 0.5 1 0.5 1 1 0 1\n"
BOXES = "0 0.1875 0.6875 0.125 0.125 7\r\n\r\n1 0.5 0.75 1 0.5\r\n"
NAMES = "path: .\ntrain: train.txt\nnames:\n  0: boat\n  1: Water\n"


def cvat(name):
    return f"""<annotations><image id="1" name="{name}" width="320" height="240">
<polygon label="water" points="0,120;320,120;320,240;0,240" z_order="0"/>
<box label="boat" xtl="40" ytl="150" xbr="80" ybr="180" z_order="1"/></image></annotations>"""


COCO = json.dumps(
    {
        "categories": [{"id": 1, "name": "water"}, {"id": 2, "name": "boat"}],
        "images": [{"id": 1, "file_name": "a.png", "width": 320, "height": 240}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "area": 38400, "segmentation": [WATER]},
            {"image_id": 1, "category_id": 2, "area": 1200, "segmentation": [BOAT]},
        ],
    }
)
# Each is the place of the picture, and the other files.
EXPORTS = {
    "cvat": ("images/a.png", {"annotations.xml": cvat("a.png")}),
    "coco": ("images/default/a.png", {"annotations/instances_default.json": COCO}),
    "segmentation mask": (
        "JPEGImages/a.png",
        {
            "labelmap.txt": "# label:color_rgb:parts:actions\nboat:0,0,0::\nwater:9,9,9::\n",
            "SegmentationClass/a.png": png(np.dstack([EXPECTED] * 3).astype(np.uint8) * 9),
            "SegmentationObject/a.png": png(np.zeros((240, 320), np.uint8)),
        },
    ),
    "ultralytics": (
        "images/train/a.png",
        {"data.yaml": NAMES, "train.txt": "images/train/a.png", "labels/train/a.txt": OUTLINES},
    ),
    "flat yolo": ("images/a.png", {"classes.txt": "boat\nwater\n", "labels/a.txt": OUTLINES}),
    "yolo 1.1": (
        "obj_train_data/a.png",
        {"obj.names": "boat\nwater\n", "train.txt": "a.png", "obj_train_data/a.txt": BOXES},
    ),
    "masks in labels": ("images/a.png", {"labels/a.png": png(EXPECTED.astype(np.uint8))}),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def pack(path, files, inside=""):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(inside + name, content)
    return path


def assert_read(*arguments, **options):
    (site,) = find_sites(*arguments, **options)
    (frame,) = site
    np.testing.assert_array_equal(frame.water, EXPECTED)


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_is_read_packed_or_unpacked(tmp_path, kind):
    picture, labels = EXPORTS[kind]
    export = labels | {picture: IMAGE}
    unpacked = write(tmp_path / "unpacked", export)
    assert_read(unpacked)
    pack(unpacked / "export.zip", export)
    assert_read(unpacked)

    site = write(tmp_path / "site", {"images/a.png": IMAGE})
    assert_read(site, pack(tmp_path / "by hand.zip", export, "job 7/"))
    pack(site / "export.zip", labels)
    assert_read(site)


def test_yolo_as_roboflow_and_labelimg_save_it_and_with_no_names(tmp_path):
    files = {"train/images/a.png": IMAGE, "train/labels/a.txt": OUTLINES, "README.txt": "Hello"}
    assert_read(write(tmp_path / "roboflow", files | {"data.yaml": "names: ['boat', 'water']"}))
    beside = {"a.png": IMAGE, "a.txt": BOXES, "classes.txt": "boat\nwater", "notes.txt": "Rain"}
    assert_read(write(tmp_path / "labelimg", beside))
    assert_read(write(tmp_path / "bare", files), water="1")
    with pytest.raises(InputError, match="give --water one of '0', '1'"):
        find_sites(tmp_path / "bare")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"labels/a.txt": "1 0 120 320 120 320 240"}, "a.txt line 1 .* fractions of the frame"),
        ({"labels/a.txt": BOXES + "1 0,5 0,5 1 1"}, "a.txt line 4 .* '0,5'"),
        ({"labels/a.txt": "1 0 0.5 1 0.5 1 1 0"}, "neither a box nor a polygon"),
        ({"labels/a.txt": "2 0.5 0.5 1 1"}, "class 2 is not in the list"),
        ({"labels/a.txt": BOXES, "data.yaml": "nc: 2"}, "data.yaml is not YAML with a list"),
        ({"Annotations/a.xml": "<annotation><object/></annotation>"}, "CVAT for images"),
        ({"export.zip": "PK cut short"}, "cannot unpack .*export.zip"),
    ],
)
def test_labels_that_cannot_be_read_are_named(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        find_sites(write(tmp_path, {"images/a.png": IMAGE, "data.yaml": NAMES} | files))


def test_an_archive_beside_other_outlines_is_not_passed_over(tmp_path):
    write(tmp_path, {"images/a.png": IMAGE, "annotations.xml": cvat("a.png")})
    pack(tmp_path / "corrected.zip", {"annotations.xml": cvat("a.png").replace("120", "110")})
    with pytest.raises(InputError, match=r"corrected\.zip both hold labels"):
        find_sites(tmp_path)


def test_cvats_names_for_the_frames_of_a_video_count_from_zero(tmp_path):
    video = write_video(tmp_path / "trip.mp4", [0, 100])
    labels = pack(tmp_path / "job.zip", {"annotations.xml": cvat("frame_000001")})
    deepwl("evaluate", video, "--labels", labels, "--require", "labelled>=1")
