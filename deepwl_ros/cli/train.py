from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from deepwl_ros.cli.options import (
    EXISTING,
    field_options,
    job_options,
    label_options,
    network_option,
)

RGB_ONLY_OPTIONS = ("network", "observing_field", "recognizing_field", "samples", "check")


@click.command()
@job_options
@label_options
@click.option(
    "--recipe",
    type=click.Choice(["guided", "exhaustive", "paper", "paper-stage1"]),
    default="guided",
    help="guided: a scout and its WLdetectNet. exhaustive: an RGB-only WLdetectNet. "
    "paper: the same by the paper's two stages, or only its first.",
)
@click.option("--scout", type=EXISTING, help="An exported scout to keep, for the guided recipe.")
@click.option(
    "--unlabelled",
    type=EXISTING,
    multiple=True,
    help="A bag, video or folder with no masks, for the teacher to label. May be repeated.",
)
@network_option
@field_options
@click.option("--check", type=EXISTING, help="Other sites, to measure patch accuracy on.")
def train(
    data: Path,
    labels: Path | None,
    water: str | None,
    recipe: str,
    scout: Path | None,
    check: Path | None,
    unlabelled: tuple[Path, ...],
    **options: Any,
) -> None:
    """Train on DATA: a folder with images/ and masks/, or a folder of such sites."""
    source = click.get_current_context().get_parameter_source
    for name in RGB_ONLY_OPTIONS if recipe == "guided" else ["scout", "unlabelled"]:
        if source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} is not for --recipe {recipe}.")
    if scout and unlabelled:
        raise click.UsageError("--unlabelled teaches a new scout, so it is not for --scout.")

    from deepwl_ros.io.labels.sites import find_sites
    from deepwl_ros.training.data.patches import PatchCutter
    from deepwl_ros.training.job import Job
    from deepwl_ros.training.recipes.classifier import patch_accuracy
    from deepwl_ros.training.recipes.named import train_guided, train_rgb_classifier

    job = Job(find_sites(data, labels, water), **options)
    if recipe == "guided":
        train_guided(job, scout, unlabelled)
    else:
        held_out = PatchCutter(find_sites(check, water=water), **job.fields) if check else None
        network = train_rgb_classifier(job, recipe)
        if held_out:
            click.echo(f"patch accuracy on {check}: {patch_accuracy(job, network, held_out):.3f}")
    click.echo(f"Trained. Next: deepwl export {job.output}")
