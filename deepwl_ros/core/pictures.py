"""Picture files: frames and black-and-white masks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from deepwl_ros.core.bit_depth import to_8_bits
from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.core.jpeg import has_lost_data, reduction
from deepwl_ros.core.reduced import Reduced, WorkingSize, full_size

MOST_GREY = 0.05  # fraction of a mask
UNREADABLE = "it is truncated or damaged, or is not a JPEG, PNG or other picture"
REDUCTIONS = {1: 0, 2: cv2.IMREAD_REDUCED_GRAYSCALE_2, 4: cv2.IMREAD_REDUCED_GRAYSCALE_4}


def decode_picture(data: Array, flags: int = cv2.IMREAD_COLOR, factor: int = 1) -> Array:
    try:
        image = cv2.imdecode(data, flags | REDUCTIONS[factor]) if data.size else None
    except cv2.error as error:
        raise InputError("the picture is larger than 8K") from error
    if image is None or has_lost_data(data, image, factor):
        raise InputError(UNREADABLE)
    return image


def reduce_picture(data: Array, flags: int, working: WorkingSize) -> Reduced:
    flags, factor = flags | cv2.IMREAD_COLOR, reduction(data, working)
    image = to_8_bits(decode_picture(data, flags, factor))
    width, height = size_of(image)
    size = (factor * width, factor * height)
    return Reduced(image, size, lambda: np.asarray(cv2.imdecode(data, flags)))


def read_reduced(path: Path, working: WorkingSize) -> Reduced:
    with _bytes_of(path) as data:
        return reduce_picture(data, cv2.IMREAD_ANYDEPTH, working)


def read_image(path: Path) -> Array:
    """BGR, with 8 bits."""
    return read_reduced(path, full_size).image


@contextmanager
def _bytes_of(path: Path) -> Iterator[Array]:
    try:
        yield np.frombuffer(path.read_bytes(), np.uint8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}; replace or remove it") from error


def read_mask(path: Path) -> Array:
    with _bytes_of(path) as data:
        white = white_in(decode_picture(data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH))
    if white is None:
        raise InputError(f"{path} is not black and white; save it with those two values only")
    return white


def white_in(greys: Array) -> Array | None:
    """True where a mask of 0/255, 0/1 or 16 bits is white. None if it holds several classes."""
    top = int(greys.max())
    counts, dark = np.bincount(greys.ravel().clip(0)) / greys.size, top // 8 + 1
    # Soft edges are a little grey. Classes are a lot, even the dark ones beside a white "ignore".
    if 1 < top <= 127 or counts[dark : top + 1 - dark].sum() > MOST_GREY:
        return None
    return None if (counts[:dark] > MOST_GREY).sum() > 1 else np.asarray(greys > top // 2)
