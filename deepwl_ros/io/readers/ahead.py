"""How every command goes through a recording: decoding beside detection, with a progress bar."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from tqdm import tqdm

from deepwl_ros.io.readers.frame import Frame

AHEAD = 3  # frames, so that one slow frame leaves neither thread idle


def read_ahead(frames: Iterable[Frame], title: str = "", quiet: bool = False) -> Iterator[Frame]:
    """Decode the next frames while the caller works on this one.

    The bar shows only on a terminal, and counts the frames that are skipped too.
    """
    source = iter(frames)
    with ThreadPoolExecutor(1) as reader:
        if (frame := next(source, None)) is None:
            return
        with tqdm(
            desc=title, total=frame.total, unit=" frames", leave=False, disable=quiet or None
        ) as bar:
            coming = deque(reader.submit(next, source, None) for _ in range(AHEAD - 1))
            while frame is not None:
                coming.append(reader.submit(next, source, None))
                yield frame
                bar.total = frame.total
                bar.update(frame.index + 1 - bar.n)
                frame = coming.popleft().result()


def prepared_ahead(
    frames: Iterable[Frame],
    preparers: Iterable[Callable[[Frame], Frame]],
    title: str = "",
    quiet: bool = False,
) -> Iterator[Frame]:
    """`read_ahead`, with a thread for `preparers` between the decoder's and the caller's."""
    frames = read_ahead(frames, quiet=True)
    for prepare in preparers:
        frames = map(prepare, frames)
    return read_ahead(frames, title, quiet)
