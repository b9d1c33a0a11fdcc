"""LabelMe: one JSON file for each picture."""

import base64
import json
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.pictures import decode_picture
from deepwl_ros.io.labels import shapes
from deepwl_ros.io.labels.label import Size
from deepwl_ros.io.labels.outline import ORIGIN, Outlines


def read_labelme(path: Path, content: Any) -> shapes.Drawing:
    # LabelMe finds the file by its picture's name, so `imagePath` may be stale.
    size = int(content["imageWidth"]), int(content["imageHeight"])
    return shapes.Drawing(path.name, str(path), size, [_shape(each) for each in content["shapes"]])


def _shape(shape: dict[str, Any]) -> shapes.Shape:
    kind, points = shape.get("shape_type") or "polygon", np.array(shape["points"], float)
    name = str(shape["label"])
    if kind in ("line", "linestrip", "point", "points"):
        return shapes.Shape(name, None)
    if kind == "circle":
        return shapes.Shape(
            name, partial(shapes.ellipse, points[0], np.hypot(*(points[1] - points[0])))
        )
    if kind == "mask":
        return shapes.Shape(name, partial(_mask, shape["mask"], points[0]))
    if kind == "rectangle" and len(points) == 2:
        return shapes.Shape(name, partial(shapes.box, points))
    return shapes.polygon_shape(name, points)


def _mask(encoded: str, corner: Array, size: Size) -> Array:
    part = decode_picture(np.frombuffer(base64.b64decode(encoded), np.uint8), cv2.IMREAD_GRAYSCALE)
    return shapes.pasted(part > 0, int(corner[0]), int(corner[1]), size)


def write_labelme(folder: Path, pictures: list[Outlines]) -> None:
    for picture in pictures:
        content: dict[str, object] = {
            "version": "5.5.0",
            "flags": {},
            "shapes": [
                {
                    "label": name,
                    "points": points.tolist(),
                    "group_id": None,
                    "description": ORIGIN,
                    "shape_type": "polygon",
                    "flags": {},
                }
                for name, points in picture.polygons
            ],
            "imagePath": picture.name,
            "imageData": None,
            "imageHeight": picture.size[1],
            "imageWidth": picture.size[0],
        }
        (folder / "images" / picture.name).with_suffix(".json").write_text(json.dumps(content))
