"""Outlines with class names, painted into a mask. x, y count from the frame's corner."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, check_size
from deepwl_ros.io.labels.label import Label, Size
from deepwl_ros.io.labels.outline import is_as_picked


@dataclass(frozen=True)
class Shape:
    name: str
    cover: Callable[[Size], Array] | None  # None for a line or a point, which covers nothing
    corners: Array | None = None  # of a polygon


@dataclass(frozen=True)
class Drawing:
    frame: str
    source: str
    size: Size | None  # None if the shapes fit any size
    shapes: Sequence[Shape]  # the lowest first


@contextmanager
def reading(path: Path | str, kind: str) -> Iterator[None]:
    """Turn whatever a file lacks or garbles into one message."""
    try:
        yield
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8; save it as UTF-8") from error
    except KeyError as error:
        raise InputError(f"{path} is not whole {kind}: it lacks {error}") from error
    except (
        ValueError,
        OverflowError,
        SyntaxError,
        TypeError,
        LookupError,
        AttributeError,
        OSError,
    ) as error:
        raise InputError(f"{path} is not whole {kind}: {error}") from error


def polygon(corners: Any, size: Size) -> Array:
    points = np.array(corners, float).reshape(-1, 2)
    if len(points) < 3 or not (np.abs(points) < 10 * max(size)).all():
        raise ValueError("a polygon has fewer than three corners, or one far outside the frame")
    return decoded(coco_mask.frPyObjects([points.ravel().tolist()], size[1], size[0])[0])


def polygon_shape(name: str, corners: Any) -> Shape:
    return Shape(name, partial(polygon, corners), np.array(corners, float).reshape(-1, 2))


def box(corners: Any, size: Size) -> Array:
    (left, top), (right, bottom) = corners
    return polygon([left, top, right, top, right, bottom, left, bottom], size)


def ellipse(centre: Any, radii: Any, size: Size) -> Array:
    angles = np.linspace(0, 2 * np.pi, 90)
    return polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * radii + centre, size)


def pasted(part: Array, left: int, top: int, size: Size) -> Array:
    cover = np.zeros(size[::-1], bool)
    cover[top : top + part.shape[0], left : left + part.shape[1]] = part
    return cover


def decoded(runs: Any) -> Array:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of pycocotools' own use of NumPy
        return np.ascontiguousarray(coco_mask.decode(runs), bool)


def paint(drawings: list[Drawing], water: str | None, where: Path) -> list[Label]:
    """A frame with no shape was not labelled: that is not the same as having no water."""
    wanted = _plain(water or "water")
    names = sorted({_plain(shape.name) for each in drawings for shape in each.shapes})
    if wanted not in names:
        hint = (
            f"give --water one of {', '.join(map(repr, names))}" if names else "outline the water"
        )
        raise InputError(f"nothing in {where} is labelled {wanted}; {hint}")
    for near in get_close_matches(wanted, [name for name in names if name != wanted], cutoff=0.8):
        raise InputError(f"{where} has both {wanted!r} and {near!r}; merge them, or rename one")
    return [
        Label(each.frame, each.source, partial(_paint, each, wanted), _is_uncorrected(each))
        for each in drawings
        if each.shapes
    ]


def _is_uncorrected(drawing: Drawing) -> bool:
    corners = [shape.corners for shape in drawing.shapes if shape.corners is not None]
    if drawing.size is None or len(corners) < len(drawing.shapes):
        return False
    return is_as_picked(np.concatenate(corners), drawing.size)


def _plain(name: str) -> str:
    return name.strip().casefold()


def _paint(drawing: Drawing, wanted: str, picture: Size) -> Array:
    size = drawing.size or picture
    check_size(*size)
    water = np.zeros(size[::-1], bool)
    covered = water.copy()
    for shape in reversed(drawing.shapes):
        is_water = _plain(shape.name) == wanted
        if shape.cover is None:
            if is_water:
                raise InputError(f"{drawing.source} has {wanted} as a line or point; use a polygon")
            continue
        with reading(drawing.source, "labels"):
            cover = shape.cover(size)
        if cover.any() and covered[cover].all() and (water[cover] != is_water).all():
            raise InputError(
                f"in {drawing.source}, {shape.name!r} is wholly under another shape; "
                "bring it to the front, or delete it"
            )
        water |= cover & ~covered & is_water
        covered |= cover
    return water
