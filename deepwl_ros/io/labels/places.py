"""Where the labelling tools put their files."""

import atexit
import shutil
import zlib
from pathlib import Path
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.labels.yolo import CLASS_LISTS
from deepwl_ros.io.readers.images import (
    IMAGE_SUFFIXES,
    PICTURE_FOLDERS,
    holds_outlines,
    list_files,
    list_images,
)

MASK_FOLDERS = ("masks", "SegmentationClass")
LABEL_FOLDERS = ("labels", "annotations", "Annotations")
YOLO_FOLDERS = ("labels", "obj_train_data")
OUTLINE_SUFFIXES = (".json", ".xml")


def label_places(site: Path) -> list[Path]:
    """The folders and archives that hold labels. Masks come before outlines, their usual source."""
    if masks := [site / name for name in MASK_FOLDERS if masks_in(site / name)]:
        return masks
    folders = dict.fromkeys(site / name for name in ("", *PICTURE_FOLDERS, *LABEL_FOLDERS))
    places = [each for each in folders if outlines_in(each) or yolo_files_in(each)]
    places = places or [site / name for name in LABEL_FOLDERS if masks_in(site / name)]
    # An archive counts beside picked outlines, which it corrects, but not beside its own contents.
    return places + [each for each in list_files(site, {".zip"}) if _is_export(each, site)]


def masks_in(folder: Path) -> list[Path]:
    return list_files(folder, IMAGE_SUFFIXES, deep=folder.name in (*MASK_FOLDERS, *LABEL_FOLDERS))


def outlines_in(folder: Path) -> list[Path]:
    return [each for each in list_files(folder, OUTLINE_SUFFIXES) if holds_outlines(each)]


def yolo_files_in(folder: Path) -> list[Path]:
    """Elsewhere than in YOLO's own folders, a text file counts only beside a list of classes."""
    is_own = folder.name in YOLO_FOLDERS or folder.parent.name == "labels"
    texts = [each for each in list_files(folder, {".txt"}, is_own) if each.name not in CLASS_LISTS]
    if is_own or not (folder / "classes.txt").is_file():
        return texts if is_own else []
    stems = {each.stem for each in list_images(folder)}
    return [each for each in texts if each.stem in stems]


def unpacked(archive: Path) -> Path:
    """A folder with the archive's labels, which lasts as long as the program."""
    folder = Path(mkdtemp())
    atexit.register(shutil.rmtree, folder)
    folder /= archive.name
    try:
        with ZipFile(archive) as packed:
            packed.extractall(folder, _label_members(packed))
    except (BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"cannot unpack {archive}: {error}; export it again") from error
    # A folder that was packed by hand is inside the archive.
    inside = list(folder.glob("[!.]*"))
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder


def _label_members(packed: ZipFile) -> list[str]:
    def is_frame(path: Path) -> bool:
        return path.suffix.lower() in IMAGE_SUFFIXES and bool({*path.parts} & {*PICTURE_FOLDERS})

    names = (name for name in packed.namelist() if not name.startswith("__MACOSX"))
    return [name for name in names if not (name.endswith("/") or is_frame(Path(name)))]


def _is_export(archive: Path, site: Path) -> bool:
    """Whether it holds labels that are not in the site already."""
    signs = {"annotations.xml", *MASK_FOLDERS, *LABEL_FOLDERS, *YOLO_FOLDERS}
    try:
        with ZipFile(archive) as packed:
            names = [name for name in _label_members(packed) if signs & {*Path(name).parts}]
            return any(
                not (site / name).is_file()
                or zlib.crc32((site / name).read_bytes()) != packed.getinfo(name).CRC
                for name in names
            )
    except BadZipFile:
        return True  # to be named when it is read
