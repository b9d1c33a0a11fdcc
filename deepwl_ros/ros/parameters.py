"""`Settings` as described, read-only ROS parameters."""

import re
from dataclasses import fields
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from deepwl_ros.errors import InputError
from deepwl_ros.settings import Settings


def declare_settings(node: Node, arguments: list[str]) -> Settings:
    """`node` has declared its overrides as they came. Check them, and declare them properly."""
    names = [setting.name for setting in fields(Settings)]
    given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
    for name in given.keys() - set(names):
        # A file may be shared with other nodes, so only a near miss is taken for a mistake.
        for meant in get_close_matches(name.lower(), names, n=1, cutoff=0.85):
            raise InputError(f"there is no parameter {name}; write {meant}")
    if given.keys().isdisjoint(names):
        _refuse_misaddressed_file(node, arguments, names)
    settings = Settings(**{name: given[name] for name in names if name in given})

    for setting in fields(Settings):
        descriptor = ParameterDescriptor(
            description=setting.metadata["description"], read_only=True
        )
        low, high = setting.metadata.get("range", (None, None))
        if isinstance(low, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        elif isinstance(low, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        descriptor.additional_constraints = " or ".join(setting.metadata.get("choices", ()))
        if setting.name in given:
            node.undeclare_parameter(setting.name)
        node.declare_parameter(
            setting.name, getattr(settings, setting.name), descriptor, ignore_override=True
        )
    return settings


def _refuse_misaddressed_file(node: Node, arguments: list[str], names: list[str]) -> None:
    """ROS passes over a file that is headed with another node's name, and says nothing."""
    for path in (value for flag, value in pairwise(arguments) if flag == "--params-file"):
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        keys = re.findall(r"^\s*([^\s#:]+)\s*:", text, re.MULTILINE)
        if set(keys) & set(names) and any(re.search("waterline|deepwl", key) for key in keys):
            raise InputError(
                f"no parameter in {path} is addressed to this node; "
                f"head them with /** or {node.get_fully_qualified_name()}"
            )
