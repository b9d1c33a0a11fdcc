"""Frames from a picture, a folder, a video or a bag."""

import sys
from collections.abc import Container, Iterator
from pathlib import Path

from deepwl_ros.core.errors import InputError, Report, to_stderr
from deepwl_ros.core.imaging import check_size
from deepwl_ros.core.pictures import read_reduced
from deepwl_ros.core.reduced import WorkingSize, full_size
from deepwl_ros.io.readers.frame import STILLS_PER_SECOND, Frame
from deepwl_ros.io.readers.images import (
    CONVERT,
    IMAGE_SUFFIXES,
    UNREAD_SUFFIXES,
    list_files,
    list_images,
    pictures_in,
)
from deepwl_ros.io.readers.sampling import Sampling
from deepwl_ros.io.readers.topics import TopicSelection

BAG_SUFFIXES = {".mcap", ".db3", ".bag"}
VIDEO_SUFFIXES = {
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".avi",
    ".webm",
    ".mpg",
    ".mpeg",
    ".ts",
    ".mts",
    ".h264",
    ".h265",
    ".mjpeg",
    ".mjpg",
    ".wmv",
    ".flv",
    ".ogv",
}


EVERY_FRAME = range(sys.maxsize)


def read_frames(
    path: Path,
    choice: TopicSelection | None = None,
    wanted: Container[int] = EVERY_FRAME,
    report: Report = to_stderr,
    spacing: float = 0.0,
    working: WorkingSize = full_size,
) -> Iterator[Frame]:
    """The frames whose index is `wanted`. At least one has an image, or this raises.

    Frames of a video or a bag come at least `spacing` seconds apart.
    Each `picture` is decoded at no less than its `working` size.
    `report` is told what a damaged bag has lost, and which pictures are left out.
    """
    fault, usable = "it holds no frame", False
    for frame in _open(
        path, choice or TopicSelection(), Sampling(wanted, spacing, working), report
    ):
        if frame.picture is None:
            fault = frame.fault
        else:
            usable = True
            try:
                check_size(*frame.picture.size)
            except InputError as error:
                raise InputError(f"cannot use {frame.name} of {path}: {error}") from error
        yield frame
    if not usable:
        raise InputError(f"no frame of {path} can be used: {fault}")


def bag_files(path: Path) -> list[Path]:
    """The storage files of a bag, or none if `path` is not one."""
    found = list_files(path, {".mcap", ".db3", ".zstd"}) if path.is_dir() else [path]
    # A recorder that is stopped while it compresses leaves a file both plain and packed.
    return [
        file
        for file in found
        if Path(file.name.removesuffix(".zstd")).suffix.lower() in BAG_SUFFIXES
        and file.with_suffix("") not in found
    ]


def is_bag(path: Path) -> bool:
    pictures = list_images(path) or list_images(path / "images")
    return (path / "metadata.yaml").exists() or bool(bag_files(path) and not pictures)


def _open(
    path: Path, choice: TopicSelection, sampling: Sampling, report: Report
) -> Iterator[Frame]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path")
    # The libraries for bags and video load only when they are needed: they are slow to import.
    if is_bag(path):
        from deepwl_ros.io.readers.bagfiles import Bag
        from deepwl_ros.io.readers.bags import read_bag

        return read_bag(Bag(path, bag_files(path), report), choice, sampling, report)
    if topic := choice.camera or choice.imu or ("/waterline/polyline" if choice.results else None):
        raise InputError(f"{path} is not a bag, so it has no topic {topic}")
    if path.is_dir():
        return read_stills(pictures_in(path, report), sampling)
    if suffix in IMAGE_SUFFIXES:
        return read_stills([path], sampling)
    if suffix in VIDEO_SUFFIXES:
        from deepwl_ros.io.readers.video import read_video

        return read_video(path, sampling)
    if suffix in UNREAD_SUFFIXES:
        raise InputError(f"{path} cannot be read; {CONVERT}")
    if suffix == ".zip":
        raise InputError(f"{path} is an archive; unpack it, and name the folder")
    raise InputError(f"cannot tell what {path} is; name a picture, a folder, a video or a bag")


def read_stills(paths: list[Path], sampling: Sampling) -> Iterator[Frame]:
    for index, path in enumerate(paths):
        if sampling.takes(index, None):
            time, picture = index / STILLS_PER_SECOND, read_reduced(path, sampling.working)
            yield Frame(path.name, index, time, picture, is_still=True, total=len(paths))
