"""CVAT for images 1.1: one XML file for all pictures."""

from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.labels import shapes
from deepwl_ros.io.labels.label import Size
from deepwl_ros.io.labels.outline import CLASSES, ORIGIN, Outlines


def read_cvat(path: Path) -> list[shapes.Drawing]:
    root = ElementTree.fromstring(path.read_bytes().lstrip())
    if root.tag != "annotations" or root.find("track") is not None:
        raise InputError(f"{path} is not CVAT's format for images; export as 'CVAT for images'")
    drawings = []
    for image in root.iter("image"):
        name, size = image.attrib["name"], (int(image.attrib["width"]), int(image.attrib["height"]))
        parts = sorted(image, key=lambda part: int(part.get("z_order", 0)))
        drawn = [_shape(part, path) for part in parts if part.tag != "tag"]
        drawings.append(shapes.Drawing(name, f"{name} of {path}", size, drawn))
    return drawings


def _shape(part: Element, path: Path) -> shapes.Shape:
    def numbers(*names: str) -> Array:
        text = ",".join(part.attrib[name] for name in names)
        return np.array(text.replace(";", ",").split(","), float)

    name = part.attrib["label"]
    if float(part.get("rotation", 0)) % 180:
        raise InputError(f"{path} has a rotated {part.tag} of {name!r}; redraw it as a polygon")
    if part.tag == "polygon":
        return shapes.polygon_shape(name, numbers("points"))
    if part.tag == "box":
        return shapes.Shape(
            name, partial(shapes.box, numbers("xtl", "ytl", "xbr", "ybr").reshape(2, 2))
        )
    if part.tag == "ellipse":
        return shapes.Shape(name, partial(shapes.ellipse, numbers("cx", "cy"), numbers("rx", "ry")))
    if part.tag == "mask":
        place = numbers("left", "top", "width", "height").astype(int)
        return shapes.Shape(name, partial(_mask, numbers("rle").astype(int), place))
    return shapes.Shape(name, None)


def _mask(runs: Array, place: Array, size: Size) -> Array:
    """Runs go along the rows of the mask's box, and the first is empty."""
    left, top, width, height = place.tolist()
    if runs.sum() != width * height or width > size[0] or height > size[1]:
        raise ValueError("a mask does not fit its box")
    part = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
    return shapes.pasted(part, left, top, size)


def write_cvat(folder: Path, pictures: list[Outlines]) -> None:
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    task = SubElement(SubElement(root, "meta"), "task")
    SubElement(task, "name").text = ORIGIN
    labels = SubElement(task, "labels")
    for name in CLASSES:
        SubElement(SubElement(labels, "label"), "name").text = name
    for number, picture in enumerate(sorted(pictures, key=lambda each: each.name)):
        width, height = map(str, picture.size)
        image = SubElement(
            root, "image", id=str(number), name=picture.name, width=width, height=height
        )
        for depth, (name, points) in enumerate(picture.polygons):
            corners = ";".join(f"{x},{y}" for x, y in points.tolist())
            marks = {"source": "auto", "occluded": "0", "z_order": str(depth)}
            SubElement(image, "polygon", marks, label=name, points=corners)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(folder / "annotations.xml", "utf-8", xml_declaration=True)
