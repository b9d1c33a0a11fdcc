"""`Settings` as described ROS parameters, which change live."""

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
from rclpy.parameter import Parameter as RosParameter

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.parameter_names import NAMES, Parameter, settings_from
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.parameter_file import addressed_to, read_parameter_file, read_parameter_rule


def parameters_in(arguments: list[str]) -> list[Parameter]:
    """What `--params-file` and `-p` give, in the order of the command line."""
    parameters: list[Parameter] = []
    for flag, word in pairwise(arguments):
        if flag == "--params-file":
            parameters += read_parameter_file(Path(word))
        elif flag in ("-p", "--param"):
            parameters.append(read_parameter_rule(word))
    return parameters


def declare_settings(node: Node, arguments: list[str]) -> Settings:
    """The settings that `arguments` give this node, read as the commands read them."""
    warn = node.get_logger().warning
    given = addressed_to(node.get_fully_qualified_name(), parameters_in(arguments), warn)
    settings = settings_from(given, warn)

    for setting in fields(Settings):
        # `Settings` checks the type, and unlike ROS takes 1 for 1.0.
        descriptor = ParameterDescriptor(
            description=setting.metadata["description"], dynamic_typing=True
        )
        low, high = setting.metadata.get("range", (None, None))
        if isinstance(low, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        elif isinstance(low, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        descriptor.additional_constraints = " or ".join(setting.metadata.get("choices", ()))
        node.declare_parameter(
            setting.name, getattr(settings, setting.name), descriptor, ignore_override=True
        )
    return settings


def follow_changes(node: Node, settings: Settings, apply: Callable[[Settings], None]) -> None:
    """A change that `Settings` or `apply` refuses is answered with the reason, and not made."""

    def change(parameters: list[RosParameter]) -> SetParametersResult:
        nonlocal settings
        try:
            changed = replace(settings, **{p.name: p.value for p in parameters if p.name in NAMES})
            # Not declared read-only, or `ros2 param load` would fail on the unchanged value.
            for name, value in changed.of_group("node").items():
                if value != getattr(settings, name):
                    raise InputError(f"{name} is read only at the start; restart the node")
            if changed != settings:
                apply(changed)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        settings = changed
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)
