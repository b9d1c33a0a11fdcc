"""Output files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deepwl_ros.errors import InputError
from deepwl_ros.sources.images import IMAGE_SUFFIXES


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file; name a file")
    target = path.resolve()
    # The suffix stays, because encoders choose their format by it.
    draft = target.with_name(f".{target.stem}.{os.getpid()}{path.suffix}")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from error
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def refuse_overwriting(source: Path, *outputs: Path | None) -> None:
    """Stop before an output replaces the recording, or a frame in its folder."""
    for output in outputs:
        if output and output.exists() and source.exists():
            is_frame = (
                source.resolve() in output.resolve().parents
                and output.suffix.lower() in IMAGE_SUFFIXES
            )
            if is_frame or output.samefile(source):
                raise InputError(f"writing {output} would destroy the input; choose another name")
