"""Where `deepwl detect` puts its results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.files import replacing
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.writers.detections import detection_line
from deepwl_ros.pipeline import Result


@contextmanager
def results_writer(
    path: Path | None, metres_frame: str
) -> Iterator[Callable[[Frame, Result], None]]:
    suffix = path.suffix.lower() if path else ".jsonl"
    with ExitStack() as stack:
        if path and suffix == ".mcap":
            from deepwl_ros.io.writers.bag import results_bag

            yield stack.enter_context(results_bag(path, metres_frame))
        elif suffix in (".jsonl", ".json", ".ndjson"):
            draft = stack.enter_context(replacing(path)) if path else None
            lines = stack.enter_context(draft.open("w")) if draft else sys.stdout
            yield lambda frame, result: print(detection_line(frame, result), file=lines)
        else:
            raise InputError(
                f"--output takes a .jsonl, .mcap or .geojson file, not {path}; "
                "pictures go to --overlay"
            )
