"""The node's parameter file, read for the offline commands."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from deepwl_ros.core.errors import InputError

SECTION = "ros__parameters"


class _Loader(yaml.SafeLoader):
    """ROS reads 1e-2 as a number, where YAML 1.1 wants 1.0e-2."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def read_parameter_file(path: Path) -> dict[str, Any]:
    """The values under `/**` and under the waterline node's own name, the later one winning."""
    try:
        sections = list(_sections(yaml.load(path.read_bytes(), _Loader), ""))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    ours = [
        (name, values) for name, values in sections if name.endswith(("/*", "/**", "/waterline"))
    ]
    named = sorted({name for name, _ in ours if not name.endswith("*")})
    if len(named) > 1:
        raise InputError(f"{path} is for several nodes ({', '.join(named)}); keep one in a copy")
    if not ours:
        raise InputError(
            f"{path} has no {SECTION} under /** or waterline; see config/waterline.yaml"
        )
    return {str(key): value for _, values in ours for key, value in values.items()}


def _sections(tree: Any, name: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key == SECTION and isinstance(branch, dict):
            yield name, branch
        else:
            yield from _sections(branch, f"{name}/{str(key).strip('/')}")
