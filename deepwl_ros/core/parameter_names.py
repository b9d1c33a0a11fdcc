"""`Settings` from named parameters, among which may be other nodes' and misspelt ones."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.settings import Settings


def settings_from(given: Mapping[str, Any]) -> Settings:
    """A parameter file may be shared with other nodes, so only a near miss counts as a mistake."""
    names = [setting.name for setting in fields(Settings)]
    for name in given.keys() - set(names):
        for meant in get_close_matches(name.lower(), names, n=1, cutoff=0.85):
            raise InputError(f"there is no parameter {name}; write {meant}")
    return Settings(**{name: given[name] for name in names if name in given})
