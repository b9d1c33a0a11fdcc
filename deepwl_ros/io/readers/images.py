"""Folders of still pictures."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from deepwl_ros.core.errors import InputError, Report, to_stderr

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".jp2"),
    *(".ppm", ".pgm", ".pnm"),
}
UNREAD_SUFFIXES = {
    *(".heic", ".heif", ".avif", ".jxl", ".gif", ".exr"),
    *(".dng", ".gpr", ".raw", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"),
}
CONVERT = "save such pictures as JPEG or PNG"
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


def pictures_in(folder: Path, report: Report = to_stderr) -> list[Path]:
    """Those of a folder, a site or a tool's export, which has a folder for each subset."""
    place = next((folder / name for name in PICTURE_FOLDERS if (folder / name).is_dir()), folder)
    deep = place != folder and not list_images(place)
    pictures = list_files(place, IMAGE_SUFFIXES, deep)
    # A camera may save each shot twice, raw and as a JPEG.
    stems = {each.stem for each in pictures}
    if unread := [
        each for each in list_files(place, UNREAD_SUFFIXES, deep) if each.stem not in stems
    ]:
        others = f" and {len(unread) - 1} more" if unread[1:] else ""
        loss = f"{unread[0]}{others} cannot be read; {CONVERT}"
        if not pictures:
            raise InputError(loss)
        report(loss)
    if not pictures:
        raise InputError(
            f"{folder} holds no picture and no bag; name a folder of frames, "
            "or the video or bag file itself"
        )
    return pictures


def holds_outlines(path: Path) -> bool:
    """Whether a JSON or XML file beside the pictures labels them, or is something else."""
    status = path.stat()
    return _holds_outlines(path, (status.st_mtime_ns, status.st_size))


@cache  # a site's labels are looked for several times, and LabelMe's files hold whole pictures
def _holds_outlines(path: Path, version: tuple[int, int]) -> bool:
    # Dropping the zero bytes makes the words show in UTF-16 too.
    content = path.read_bytes().replace(b"\0", b"")
    # An empty file may be labels that failed to save, which must not pass for no labels.
    return not content or any(
        word in content for word in (b'"shapes"', b'"annotations"', b"<annotation")
    )
