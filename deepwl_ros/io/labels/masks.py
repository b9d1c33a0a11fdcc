"""Masks as pictures: black and white, 0 and 1, or classes of which one is named as water."""

import re
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_size
from deepwl_ros.core.pictures import white_in
from deepwl_ros.io.labels.label import Label, Size, text_of

Value = int | tuple[int, ...]  # a class number, or a colour as red, green, blue


def read_masks(paths: list[Path], folder: Path, water: str | None) -> list[Label]:
    value = _water_value(folder, water)
    if water and not any(_load(path, value).any() for path in paths):
        raise InputError(f"no mask in {folder} holds {water}; check --water")
    return [Label(path.name, str(path), partial(_load, path, value)) for path in paths]


def _water_value(folder: Path, water: str | None) -> Value | None:
    name = (water or "water").strip().casefold()
    if name.isdecimal():
        return int(name)
    if re.fullmatch(r"#[0-9a-f]{6}", name):
        return ImageColor.getrgb(name)
    classes = _class_list(folder)
    if name in classes:
        return classes[name]
    if classes:
        raise InputError(f"{folder} has no class {name}; give --water one of {', '.join(classes)}")
    if water:
        raise InputError(
            f"the masks in {folder} have no class names; give --water a number or a #rrggbb colour"
        )
    return None


def _class_list(folder: Path) -> dict[str, Value]:
    """From the file that CVAT or LabelMe writes with its masks."""
    for place in (folder, folder.parent):
        if (path := place / "labelmap.txt").is_file():
            rows = re.findall(
                r"^([^#:\n]+):\s*(\d+),\s*(\d+),\s*(\d+)", text_of(path).casefold(), re.MULTILINE
            )
            return {name.strip(): tuple(map(int, colour)) for name, *colour in rows}
        if (path := place / "class_names.txt").is_file():
            return {
                name.strip(): number
                for number, name in enumerate(text_of(path).casefold().splitlines())
            }
    return {}


def _load(path: Path, water: Value | None, _: Size | None = None) -> Array:
    try:
        with Image.open(path) as picture:
            check_size(*picture.size)
            return _water_in(picture, water, path)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path}: it is not a whole picture; replace it") from error


def _water_in(picture: Image.Image, water: Value | None, path: Path) -> Array:
    if isinstance(water, tuple):
        return np.asarray((np.asarray(picture.convert("RGB")) == water).all(axis=2))
    numbered = picture.mode in ("P", "L", "I", "I;16", "I;16B")
    numbers = np.asarray(picture if numbered else picture.convert("L"))
    if water is not None:
        return np.asarray(numbers == water)
    greys = numbers
    if picture.mode in ("P", "LA", "RGBA"):
        greys, opacity = np.asarray(picture.convert("RGBA").convert("LA")).transpose(2, 0, 1)
        greys = np.where(opacity > 127, greys, 0)
        if opacity.min() <= 127 < opacity.max() and not greys.any():
            raise InputError(f"{path} is black on a clear ground; paint the water white")
    # A palette gives the only class any colour that it likes.
    if picture.mode == "P" and numbers.max() == 1 and not greys[numbers == 0].any():
        return np.asarray(numbers == 1)
    white = white_in(greys)
    if white is None:
        values = ", ".join(map(str, np.unique(numbers)[:8]))
        raise InputError(
            f"{path} is not black and white, but has the values {values}; "
            "give --water the number or #rrggbb colour of the water"
        )
    return white
