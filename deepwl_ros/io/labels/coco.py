"""COCO: one JSON file for all pictures."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from deepwl_ros.core.imaging import Array
from deepwl_ros.io.labels import shapes
from deepwl_ros.io.labels.label import Size


def read_coco(path: Path, content: Any) -> list[shapes.Drawing]:
    names = {each["id"]: str(each["name"]) for each in content["categories"]}
    drawn = defaultdict(list)
    # COCO has no order, so the smaller shape is on top: a boat on the water, a pond in a field.
    for each in sorted(content["annotations"], key=lambda each: -float(each["area"])):
        drawn[each["image_id"]].append(_shape(names[each["category_id"]], each))
    return [
        shapes.Drawing(
            image["file_name"],
            f"{image['file_name']} of {path}",
            (int(image["width"]), int(image["height"])),
            drawn[image["id"]],
        )
        for image in content["images"]
    ]


def _shape(name: str, annotation: dict[str, Any]) -> shapes.Shape:
    outline = annotation.get("segmentation")
    if isinstance(outline, list) and len(outline) == 1:
        return shapes.polygon_shape(name, outline[0])
    return shapes.Shape(name, partial(_cover, annotation))


def _cover(annotation: dict[str, Any], size: Size) -> Array:
    outline = annotation.get("segmentation")
    if not outline:
        left, top, width, height = map(float, annotation["bbox"])
        return shapes.box([(left, top), (left + width, top + height)], size)
    if isinstance(outline, list):
        return np.asarray(np.any([shapes.polygon(part, size) for part in outline], axis=0))
    if tuple(outline["size"]) != size[::-1]:
        raise ValueError("a mask has another size than its image")
    if isinstance(outline["counts"], list):
        if sum(outline["counts"]) != size[0] * size[1] or min(outline["counts"]) < 0:
            raise ValueError("a mask's runs do not fill its image")
        outline = coco_mask.frPyObjects(outline, *size[::-1])
    return shapes.decoded(outline)
