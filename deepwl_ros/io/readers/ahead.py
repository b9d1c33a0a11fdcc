"""Decoding beside detection."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from deepwl_ros.io.readers.frame import Frame


def read_ahead(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Decode the next frame while the caller works on this one."""
    source = iter(frames)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, source, None)
        while (frame := coming.result()) is not None:
            coming = reader.submit(next, source, None)
            yield frame
