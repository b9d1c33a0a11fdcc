"""Where `deepwl detect` puts its results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.result import Waterline
from deepwl_ros.geometry.ranges import Ranges
from deepwl_ros.io.files import replacing
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.writers.detections import detection_line

AddResult = Callable[[Frame, Waterline, Ranges | None], None]


@contextmanager
def results_writer(path: Path | None, base_frame: str) -> Iterator[AddResult]:
    suffix = path.suffix.lower() if path else ".jsonl"
    with ExitStack() as stack:
        if path and suffix == ".mcap":
            from deepwl_ros.io.writers.bag import results_bag

            yield stack.enter_context(results_bag(path, base_frame))
        elif suffix in (".jsonl", ".json", ".ndjson"):
            draft = stack.enter_context(replacing(path)) if path else None
            lines = stack.enter_context(draft.open("w")) if draft else sys.stdout
            yield lambda *result: print(detection_line(*result), file=lines)
        else:
            raise InputError(
                f"--output takes a .jsonl or .mcap file, not {path}; pictures go to --overlay"
            )
