"""Overlays saved as one picture or as a video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import cv2

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.files import replacing
from deepwl_ros.io.writers.overlay import write_picture

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 1000)

AddPicture = Callable[[Array, float], None]  # a picture, and its time in seconds


@contextmanager
def recording(path: Path, keep_last: bool = False) -> Iterator[AddPicture]:
    """A picture file takes one frame, or with `keep_last` the last of many."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        with _video(path) as add:
            yield add
        return
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(
            f"cannot write overlay {path}; end it in {', '.join(PICTURE_SUFFIXES + VIDEO_SUFFIXES)}"
        )
    kept: list[Array] = []

    def keep(picture: Array, _: float) -> None:
        if kept and not keep_last:
            raise InputError(f"{path} can show one frame, but there are more; name an .mp4")
        kept[:] = [picture]

    yield keep
    for picture in kept:
        write_picture(path, picture)


@contextmanager
def _video(path: Path) -> Iterator[AddPicture]:
    import av

    with replacing(path) as draft, av.open(str(draft), "w") as container:
        stream = container.add_stream("libx264", options={"preset": "ultrafast", "crf": "23"})
        encoder = stream.codec_context
        stream.time_base = encoder.time_base = TICK
        start, tick = 0.0, -1

        def add(picture: Array, time: float) -> None:
            nonlocal start, tick
            if tick < 0:
                start = time
                # H.264 needs even sides, and one size throughout.
                encoder.height, encoder.width = (side - side % 2 for side in picture.shape[:2])
            fitted = cv2.resize(picture, (encoder.width, encoder.height))
            frame = av.VideoFrame.from_ndarray(fitted, format="bgr24")  # type: ignore[arg-type]
            tick = max(tick + 1, round((time - start) / TICK))
            frame.pts, frame.time_base = tick, TICK
            container.mux(stream.encode(frame))

        yield add
        container.mux(stream.encode())
