"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from deepwl_ros.core.errors import to_stderr
from deepwl_ros.core.parameter_names import settings_from
from deepwl_ros.core.settings import Settings

Command = Callable[..., None]
PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
POSITIVE = click.FloatRange(0, 1000, min_open=True)


class Shortfall(Exception):
    """The command ran, but its result is not good enough. The exit status is 2."""


def _all_of(options: list[Callable[[Any], Any]]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def settings_options(
    *groups: str, without: tuple[str, ...] = (), **defaults: Any
) -> Callable[[Command], Command]:
    """An option for each field of `Settings` in `groups`. `chosen_settings` reads them."""
    options = [
        click.option("--params-file", type=EXISTING, help="The node's parameter file. Options win.")
    ]
    for setting in fields(Settings):
        flag, choices = setting.name.replace("_", "-"), setting.metadata.get("choices")
        if setting.metadata["group"] in groups and setting.name not in without:
            options.append(
                click.option(
                    f"--{flag}/--no-{flag}" if isinstance(setting.default, bool) else f"--{flag}",
                    type=click.Choice(choices) if choices else None,
                    default=defaults.get(setting.name, setting.default),
                    help=setting.metadata["description"],
                )
            )
    return _all_of(options)


def chosen_settings(options: dict[str, Any]) -> Settings:
    values = dict(options)
    if path := values.pop("params_file"):
        from deepwl_ros.io.parameter_file import addressed_to, node_named_in, read_parameter_file

        parameters = read_parameter_file(path)
        given = addressed_to(node_named_in(parameters), parameters, to_stderr)
        stored = settings_from(given, to_stderr)
        source = click.get_current_context().get_parameter_source
        for name in values.keys() & {each.name for each in given}:
            if source(name) is not ParameterSource.COMMANDLINE:
                values[name] = getattr(stored, name)
    return Settings(**values)


def files_behind(settings: Settings, options: dict[str, Any]) -> list[Path]:
    """The files that `settings` were read from, or name."""
    names = (
        options["params_file"],
        settings.calibration_path,
        settings.ignore_mask,
        settings.scout_model,
        settings.detect_model,
    )
    return [Path(name).expanduser() for name in names if name]


topic_option = click.option("--topic", help="The bag's image topic, if it has several.")
imu_option = click.option("--imu-topic", help="The bag's IMU topic, if it has several.")
navigation_options = _all_of(
    [
        click.option("--gps-topic", help="The bag's NavSatFix topic, if it has several."),
        click.option(
            "--heading-offset",
            type=click.FloatRange(-360, 360),
            help="Degrees to add to the IMU's yaw, so that it is 0 with the bow to true east. "
            "[default: found from the GPS course]",
        ),
    ]
)

label_options = _all_of(
    [
        click.option(
            "--labels",
            type=EXISTING,
            help="Masks, LabelMe, CVAT or COCO labels. [default: those in DATA]",
        ),
        click.option(
            "--water",
            help="The water's class: a name, a number or #rrggbb. [default: water, or white]",
        ),
    ]
)

run_options = _all_of(
    [
        click.option(
            "--length", type=POSITIVE, default=1.0, help="Fraction of the usual training steps."
        ),
        click.option("--seed", type=click.IntRange(0), default=0),
        click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto"),
    ]
)

job_options = _all_of(
    [
        click.argument("data", type=EXISTING),
        click.option(
            "--output",
            "-o",
            type=PATH,
            required=True,
            help="A folder. The same command resumes in it.",
        ),
        click.option(
            "--samples", type=POSITIVE, default=1.0, help="Fraction of the paper's patch counts."
        ),
        run_options,
    ]
)

network_option = click.option(
    "--network",
    type=click.Choice(["compact", "table1"]),
    default="compact",
    help="The RGB-only WLdetectNet. table1 is the paper's.",
)

field_options = _all_of(
    [
        click.option(
            "--observing-field",
            type=click.IntRange(24, 480),
            default=60,
            help="r, for an RGB-only network.",
        ),
        click.option(
            "--recognizing-field", type=int, default=30, help="s, for an RGB-only network."
        ),
    ]
)
