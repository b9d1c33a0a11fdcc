"""Checkpoints: a network, the recipe that makes it, and all that a run needs to go on."""

import pickle
from pathlib import Path
from typing import Any

import torch

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.files import replacing

FORMAT_VERSION = 1


def save_checkpoint(path: Path, contents: dict[str, Any]) -> None:
    with replacing(path) as draft:
        torch.save({"deepwl_checkpoint": FORMAT_VERSION, **contents}, draft)


def load_checkpoint(path: Path) -> dict[str, Any]:
    try:
        contents: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        version = contents["deepwl_checkpoint"]
    except FileNotFoundError as error:
        raise InputError(f"no checkpoint at {path}; make it with `deepwl train`") from error
    except (
        OSError,
        EOFError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
        pickle.UnpicklingError,
    ) as error:
        raise InputError(f"{path} is not a whole deepwl checkpoint; train it again") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has checkpoint format {version}; upgrade deepwl_ros to open it")
    return contents
