"""Finds labels, and reads them as the tool that made them saved them."""

import json
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.labels.coco import read_coco
from deepwl_ros.io.labels.cvat import read_cvat
from deepwl_ros.io.labels.label import Label, by_stem
from deepwl_ros.io.labels.labelme import read_labelme
from deepwl_ros.io.labels.masks import read_masks
from deepwl_ros.io.labels.shapes import Drawing, paint, reading
from deepwl_ros.io.readers.images import holds_outlines, list_files, list_images

MASK_FOLDERS = ("masks", "SegmentationClass")
OUTLINE_FOLDERS = ("", "images", "annotations")
OUTLINE_SUFFIXES = (".json", ".xml")


def label_places(site: Path) -> list[Path]:
    """The folders that hold labels. Masks come before outlines, which may be their source."""
    masks = [site / name for name in MASK_FOLDERS if list_images(site / name)]
    folders = (site / name for name in OUTLINE_FOLDERS)
    return masks or [each for each in folders if any(map(holds_outlines, _outline_files(each)))]


def _outline_files(folder: Path) -> list[Path]:
    return list_files(folder, OUTLINE_SUFFIXES)


def read_labels(path: Path, water: str | None) -> dict[str, Label]:
    """By the stem of each frame's name, from a site, a folder of labels or one file."""
    if path.is_dir():
        places = label_places(path)
        if len(places) > 1:
            raise InputError(f"{places[0]} and {places[1]} both hold labels; give --labels one")
        folder = places[0] if places else path
        files = [each for each in _outline_files(folder) if holds_outlines(each)]
        if folder.name in MASK_FOLDERS or not files:
            return _masks(list_images(folder), water, path)
    elif path.suffix.lower() in OUTLINE_SUFFIXES:
        files = [path]
    else:
        raise InputError(f"cannot tell what {path} is; name a folder, a .json or an .xml file")
    return by_stem(paint([each for file in files for each in _drawings(file)], water, path))


def _masks(pictures: list[Path], water: str | None, where: Path) -> dict[str, Label]:
    if not pictures:
        raise InputError(f"no masks or outlines in {where}; add masks/STEM.png for each image")
    labels = read_masks(pictures, water)
    if water and not any(label.load().any() for label in labels):
        raise InputError(f"no mask in {where} holds {water}; check --water")
    return by_stem(labels)


def _drawings(path: Path) -> list[Drawing]:
    if path.suffix.lower() == ".xml":
        with reading(path, "CVAT XML"):
            return read_cvat(path)
    with reading(path, "LabelMe or COCO JSON"):
        content = json.loads(path.read_bytes())
        return [read_labelme(path, content)] if "shapes" in content else read_coco(path, content)
