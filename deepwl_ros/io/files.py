"""Output files that appear whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.readers.images import IMAGE_SUFFIXES, holds_outlines


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file; name a file")
    target = path.resolve()
    # The suffix stays, because encoders choose their format by it.
    draft = target.with_name(f".{target.stem}.{os.getpid()}{path.suffix}")
    _create(draft.touch, draft, path)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft to fill, which becomes `path` only if the block succeeds."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists, and is never overwritten; name a new folder")
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    _create(draft.mkdir, draft, path)
    try:
        yield draft
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _create(make: Callable[[], None], draft: Path, path: Path) -> None:
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        make()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from error


def refuse_overwriting(sources: Iterable[Path | None], *outputs: Path | None) -> None:
    """Stop before an output replaces a file that is read, or joins a bag's files."""
    for source, output in product(sources, outputs):
        if source and output and source.exists():
            inside, suffix = source.resolve() in output.resolve().parents, output.suffix.lower()
            if suffix == ".mcap" and source.resolve() == output.resolve().parent:
                raise InputError(f"{output} would be taken for part of the input; put it elsewhere")
            if output.is_file() and (output.samefile(source) or (inside and _is_input(output))):
                raise InputError(f"writing {output} would destroy the input; choose another name")


def _is_input(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in IMAGE_SUFFIXES or (suffix == ".json" and holds_outlines(path))
