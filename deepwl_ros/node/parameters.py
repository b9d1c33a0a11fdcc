"""`Settings` as described ROS parameters, which change live."""

import re
from collections.abc import Callable
from dataclasses import fields, replace
from itertools import pairwise
from pathlib import Path

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.parameter_names import settings_from
from deepwl_ros.core.settings import Settings


def declare_settings(node: Node, arguments: list[str]) -> Settings:
    """`node` has declared its overrides as they came. Check them, and declare them properly."""
    names = [setting.name for setting in fields(Settings)]
    given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
    settings = settings_from(given)
    if given.keys().isdisjoint(names):
        _refuse_misaddressed_file(node, arguments, names)

    for setting in fields(Settings):
        # `Settings` checks the type, and unlike ROS takes 1 for 1.0.
        descriptor = ParameterDescriptor(
            description=setting.metadata["description"],
            read_only=setting.metadata["group"] == "node",
            dynamic_typing=True,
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


def follow_changes(node: Node, settings: Settings, apply: Callable[[Settings], None]) -> None:
    """A change that `Settings` or `apply` refuses is answered with the reason, and not made."""
    names = {setting.name for setting in fields(Settings)}

    def change(parameters: list[Parameter]) -> SetParametersResult:
        nonlocal settings
        try:
            changed = replace(settings, **{p.name: p.value for p in parameters if p.name in names})
            apply(changed)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        settings = changed
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)


def _refuse_misaddressed_file(node: Node, arguments: list[str], names: list[str]) -> None:
    """ROS passes over a file that is empty or has another node's name, and says nothing."""
    for path in (value for flag, value in pairwise(arguments) if flag == "--params-file"):
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        if not text.strip():
            raise InputError(f"{path} is empty; start from a copy of config/waterline.yaml")
        keys = re.findall(r"^\s*([^\s#:]+)\s*:", text, re.MULTILINE)
        if set(keys) & set(names) and any(re.search("waterline|deepwl", key) for key in keys):
            raise InputError(
                f"no parameter in {path} is addressed to this node; "
                f"head them with /** or {node.get_fully_qualified_name()}"
            )
