"""Frames from a picture, a folder, a video or a bag."""

from collections.abc import Iterator
from pathlib import Path

from deepwl_ros.detection.imaging import check_size, size_of
from deepwl_ros.detection.pictures import read_image
from deepwl_ros.errors import InputError
from deepwl_ros.sources.frame import STILLS_PER_SECOND, Frame
from deepwl_ros.sources.images import IMAGE_SUFFIXES, list_images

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


def read_frames(path: Path, topic: str | None = None, interval: int = 1) -> Iterator[Frame]:
    """Every `interval`-th frame, from the first. At least one has an image, or this raises."""
    fault, usable = "it holds no frame", False
    for frame in _open(path, topic, interval):
        if frame.image is None:
            fault = frame.fault
        else:
            usable = True
            try:
                check_size(*size_of(frame.image))
            except InputError as error:
                raise InputError(f"cannot use {frame.name} of {path}: {error}") from error
        yield frame
    if not usable:
        raise InputError(f"no frame of {path} can be used: {fault}")


def _open(path: Path, topic: str | None, interval: int) -> Iterator[Frame]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path")
    # The libraries for bags and video load only when they are needed: they are slow to import.
    if (path / "metadata.yaml").exists() or (suffix in BAG_SUFFIXES and path.is_file()):
        from deepwl_ros.sources.bags import read_bag

        return read_bag(path, topic, interval)
    if topic:
        raise InputError(f"{path} is not a bag, so it has no topic {topic}; leave --topic out")
    if path.is_dir():
        return _read_stills(_pictures_in(path), interval)
    if suffix in IMAGE_SUFFIXES:
        return _read_stills([path], interval)
    if suffix in VIDEO_SUFFIXES:
        from deepwl_ros.sources.video import read_video

        return read_video(path, interval)
    raise InputError(f"cannot tell what {path} is; name a picture, a folder, a video or a bag")


def _pictures_in(folder: Path) -> list[Path]:
    pictures = list_images(folder / "images" if (folder / "images").is_dir() else folder)
    if not pictures:
        raise InputError(
            f"{folder} holds no picture and no metadata.yaml; name a folder of frames, "
            "or the video or bag file itself"
        )
    return pictures


def _read_stills(paths: list[Path], interval: int) -> Iterator[Frame]:
    for index in range(0, len(paths), interval):
        yield Frame(paths[index].name, index, index / STILLS_PER_SECOND, read_image(paths[index]))
