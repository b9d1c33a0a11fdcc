"""Labels, read as the tool that made them saved them."""

import json
import re
from pathlib import Path

from deepwl_ros.core.errors import InputError, Report, to_stderr
from deepwl_ros.io.labels.coco import read_coco
from deepwl_ros.io.labels.cvat import read_cvat
from deepwl_ros.io.labels.label import Label, by_stem
from deepwl_ros.io.labels.labelme import read_labelme
from deepwl_ros.io.labels.masks import read_masks
from deepwl_ros.io.labels.outline import ORIGIN
from deepwl_ros.io.labels.places import (
    MASK_FOLDERS,
    OUTLINE_SUFFIXES,
    label_places,
    masks_in,
    outlines_in,
    unpacked,
    yolo_files_in,
)
from deepwl_ros.io.labels.shapes import Drawing, paint, reading
from deepwl_ros.io.labels.yolo import read_yolo

NAMED = 14  # frames in one message


def read_labels(path: Path, water: str | None, report: Report = to_stderr) -> dict[str, Label]:
    """By the stem of each frame's name, from a site, a folder of labels, an archive or one file."""
    labels = _read(path, water)
    if uncorrected := [stem for stem, label in labels.items() if label.is_uncorrected]:
        report(
            f"{len(uncorrected)} of the {len(labels)} frames in {path} still have their {ORIGIN} "
            f"outlines, with no corner moved ({', '.join(uncorrected[:NAMED])}); correct them, "
            "or the model is scored against itself and learns its own mistakes"
        )
    return labels


def _read(path: Path, water: str | None) -> dict[str, Label]:
    if not path.is_dir():
        if path.suffix.lower() == ".zip":
            return _read(unpacked(path), water)
        if path.suffix.lower() not in OUTLINE_SUFFIXES:
            raise InputError(f"cannot tell what {path} is; name a folder, a .zip, .json or .xml")
        return by_stem(paint(_drawings(path), water, path))

    places = label_places(path)
    if len(places) > 1:
        raise InputError(f"{places[0]} and {places[1]} both hold labels; give --labels one")
    folder = places[0] if places else path
    if not folder.is_dir():
        return _read(folder, water)
    if folder.name not in MASK_FOLDERS:
        drawings = [each for file in outlines_in(folder) for each in _drawings(file)]
        if texts := yolo_files_in(folder):
            drawings += read_yolo(texts, folder)
        if drawings or outlines_in(folder):
            return by_stem(paint(drawings, water, path))
    if not (pictures := masks_in(folder)):
        raise InputError(f"no masks or outlines in {path}; add masks/STEM.png for each image")
    return by_stem(read_masks(pictures, folder, water))


def by_frame_number(labels: dict[str, Label]) -> dict[str, Label]:
    """For a video or a bag, whose frame 000001 CVAT calls frame_000001. Both count from 0."""
    return {re.sub(r"^frame_(?=\d{6,}$)", "", stem): label for stem, label in labels.items()}


def _drawings(path: Path) -> list[Drawing]:
    if path.suffix.lower() == ".xml":
        with reading(path, "CVAT XML"):
            return read_cvat(path)
    with reading(path, "LabelMe or COCO JSON"):
        content = json.loads(path.read_bytes())
        return [read_labelme(path, content)] if "shapes" in content else read_coco(path, content)
