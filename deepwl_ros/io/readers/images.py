"""Folders of still pictures."""

import re
from collections.abc import Collection
from pathlib import Path

from deepwl_ros.core.errors import InputError

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
PICTURE_FOLDERS = ("images", "JPEGImages", "obj_train_data")


def natural_order(path: Path) -> list[str]:
    """A key that sorts frame2 before frame10."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def list_files(folder: Path, suffixes: Collection[str], deep: bool = False) -> list[Path]:
    """In natural order, without hidden files. A folder that is not there holds none."""
    found = [*folder.glob("[!.]*"), *(folder.glob("[!.]*/[!.]*") if deep else ())]
    return sorted((path for path in found if path.suffix.lower() in suffixes), key=natural_order)


def list_images(folder: Path) -> list[Path]:
    return list_files(folder, IMAGE_SUFFIXES)


def pictures_in(folder: Path) -> list[Path]:
    """Those of a folder, a site or a tool's export, which has a folder for each subset."""
    place = next((folder / name for name in PICTURE_FOLDERS if (folder / name).is_dir()), folder)
    pictures = list_images(place) or list_files(place, IMAGE_SUFFIXES, deep=place != folder)
    if not pictures:
        raise InputError(
            f"{folder} holds no picture and no bag; name a folder of frames, "
            "or the video or bag file itself"
        )
    return pictures


def holds_outlines(path: Path) -> bool:
    """Whether a JSON or XML file beside the pictures labels them, or is something else."""
    # Dropping the zero bytes makes the words show in UTF-16 too.
    content = path.read_bytes().replace(b"\0", b"")
    # An empty file may be labels that failed to save, which must not pass for no labels.
    return not content or any(
        word in content for word in (b'"shapes"', b'"annotations"', b"<annotation")
    )
