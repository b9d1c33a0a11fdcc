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
GUIDED_OPTIONS = ("scout", "unlabelled", "start", "boxes", "distil")
VIEW_OPTIONS = ("land", "shares", "bfloat16", "batch_size")
UNFIT_OPTIONS = {"guided": RGB_ONLY_OPTIONS, "teacher": RGB_ONLY_OPTIONS + GUIDED_OPTIONS}


@click.command()
@job_options
@label_options
@click.option(
    "--recipe",
    type=click.Choice(["guided", "teacher", "exhaustive", "paper", "paper-stage1"]),
    default="guided",
    help="guided: a scout and its WLdetectNet. teacher: the head of the network that labels "
    "frames. exhaustive: an RGB-only WLdetectNet. "
    "paper: the same by the paper's two stages, or only its first.",
)
@click.option("--scout", type=EXISTING, help="An exported scout to keep, for the guided recipe.")
@click.option(
    "--unlabelled",
    type=EXISTING,
    multiple=True,
    help="A bag, video or folder with no masks, for the teacher to label. May be repeated.",
)
@click.option(
    "--start",
    type=EXISTING,
    help="A folder with scout.onnx and wldetectnet_guided.onnx, to train further.",
)
@click.option("--land", type=EXISTING, help="Pictures with no water, to make drawn walls from.")
@click.option(
    "--boxes",
    type=EXISTING,
    help="Pictures with a boxes.csv of buoys and no masks, for the teacher to label.",
)
@click.option(
    "--share",
    "shares",
    type=(str, click.FloatRange(0, 1, min_open=True)),
    multiple=True,
    metavar="SITE FRACTION",
    help="The fraction of training views that come from one site. May be repeated.",
)
@click.option("--bfloat16", is_flag=True, help="Faster on a CPU or GPU that has this number type.")
@click.option("--batch-size", type=click.IntRange(2), default=8, help="Views in a step.")
@click.option(
    "--distil", is_flag=True, help="A new scout also learns the teacher's features. Wants a GPU."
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
    start: Path | None,
    land: Path | None,
    boxes: Path | None,
    shares: tuple[tuple[str, float], ...],
    distil: bool,
    **options: Any,
) -> None:
    """Train on DATA: a folder with images/ and masks/, or a folder of such sites."""
    context = click.get_current_context()
    unfit = UNFIT_OPTIONS.get(recipe, GUIDED_OPTIONS + VIEW_OPTIONS)
    for option in (each for each in context.command.params if each.name in unfit):
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} is not for --recipe {recipe}.")
    if scout and unlabelled:
        raise click.UsageError("--unlabelled teaches a new scout, so it is not for --scout.")
    if distil and (scout or start):
        raise click.UsageError("--distil teaches a new scout, so it is not for --scout or --start.")

    from deepwl_ros.detection.detector import Detector
    from deepwl_ros.io.labels.sites import find_sites
    from deepwl_ros.io.readers.images import pictures_in
    from deepwl_ros.training.data.patches import PatchCutter
    from deepwl_ros.training.job import Job
    from deepwl_ros.training.recipes.classifier import patch_accuracy
    from deepwl_ros.training.recipes.labelling import with_teacher_labels
    from deepwl_ros.training.recipes.named import train_guided, train_rgb_classifier
    from deepwl_ros.training.recipes.teacher import train_teacher

    sites, land_pictures = find_sites(data, labels, water), pictures_in(land) if land else ()
    job = Job(sites, shares=dict(shares), land=land_pictures, **options)
    if recipe == "guided":
        first = None
        if start:
            first = Detector(
                scout_model=start / "scout.onnx", detect_model=start / "wldetectnet_guided.onnx"
            )
        train_guided(with_teacher_labels(job, boxes, unlabelled), scout, first, distil)
    elif recipe == "teacher":
        train_teacher(job)
    else:
        held_out = PatchCutter(find_sites(check, water=water), **job.fields) if check else None
        network = train_rgb_classifier(job, recipe)
        if held_out:
            click.echo(f"patch accuracy on {check}: {patch_accuracy(job, network, held_out):.3f}")
    click.echo(f"Trained. Next: deepwl export {job.output}")
