"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from deepwl_ros.settings import Settings

Command = Callable[..., None]
PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
POSITIVE = click.FloatRange(0, 1000, min_open=True)


def _all_of(options: list[Callable[[Any], Any]]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def settings_options(*left_out: str, **defaults: Any) -> Callable[[Command], Command]:
    """An option for each field of `Settings`."""
    options = []
    for setting in fields(Settings):
        flag, choices = setting.name.replace("_", "-"), setting.metadata.get("choices")
        if setting.name not in left_out:
            options.append(
                click.option(
                    f"--{flag}/--no-{flag}" if isinstance(setting.default, bool) else f"--{flag}",
                    type=click.Choice(choices) if choices else None,
                    default=defaults.get(setting.name, setting.default),
                    help=setting.metadata["description"],
                )
            )
    return _all_of(options)


topic_option = click.option("--topic", help="The bag's image topic, if it has several.")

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
        click.option("--length", type=POSITIVE, default=1.0, help="Share of the recipe's steps."),
        click.option(
            "--samples", type=POSITIVE, default=1.0, help="Share of the paper's patch counts."
        ),
        click.option("--seed", type=click.IntRange(0), default=0),
        click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto"),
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
