from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deepwl_ros.cli.options import (
    EXISTING,
    PATH,
    POSITIVE,
    Shortfall,
    chosen_settings,
    files_behind,
    imu_option,
    label_options,
    navigation_options,
    settings_options,
    topic_option,
)
from deepwl_ros.core.errors import Report
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.files import refuse_overwriting, replacing

if TYPE_CHECKING:
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.tools.evaluation.inventory import Inventory
    from deepwl_ros.tools.evaluation.predictions import PredictionSource
    from deepwl_ros.tools.evaluation.runner import Recording


@click.command()
@click.argument("data", type=EXISTING)
@label_options
@click.option(
    "--report",
    type=PATH,
    help="An .html file to write, with a verdict, a map and the worst frames.",
)
@click.option("--json", "json_path", type=PATH, help="A .json file to write the figures to.")
@click.option(
    "--require", multiple=True, help="Such as 'f1>=0.8'. Exit with status 2 unless it holds."
)
@click.option("--compare", type=EXISTING, help="A folder of other models, to show side by side.")
@click.option("--recorded", is_flag=True, help="Score what the node published into this bag.")
@click.option("--recorded-topic", help="Its topic, if the bag has several.")
@click.option(
    "--detections",
    type=EXISTING,
    multiple=True,
    help="Score this file instead of detecting. Give one for each site, in name order.",
)
@click.option(
    "--tolerance",
    type=POSITIVE,
    default=10.0,
    help="The paper's lambda, in pixels of a 1440x1080 frame.",
)
@topic_option
@imu_option
@navigation_options
@settings_options("detector", "stream", "metres")
def evaluate(
    data: Path,
    labels: Path | None,
    water: str | None,
    report: Path | None,
    json_path: Path | None,
    require: tuple[str, ...],
    compare: Path | None,
    recorded: bool,
    recorded_topic: str | None,
    detections: tuple[Path, ...],
    tolerance: float,
    topic: str | None,
    imu_topic: str | None,
    gps_topic: str | None,
    heading_offset: float | None,
    **options: Any,
) -> None:
    """Say how the detector does on DATA: a bag, a video, a folder or sites, with labels or none."""
    from deepwl_ros.io.navigation import NavigationOptions
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.tools.evaluation import summary
    from deepwl_ros.tools.evaluation.inventory import take_inventory
    from deepwl_ros.tools.evaluation.page import page
    from deepwl_ros.tools.evaluation.runner import run_evaluation

    settings, recorded = chosen_settings(options), recorded or bool(recorded_topic)
    requirements = [summary.Requirement(text) for text in require]
    _check_suffix(report, "--report", ".html", ".htm")
    _check_suffix(json_path, "--json", ".json")
    if recorded and detections:
        raise click.UsageError("give --recorded or --detections, not both.")
    inputs = [data, labels, *detections, *files_behind(settings, options)]
    refuse_overwriting(inputs, report, json_path)

    losses: list[str] = []
    detects = not (recorded or detections)
    navigation = NavigationOptions(gps_topic, imu_topic, heading_offset)
    inventory = take_inventory(data, settings, navigation, detects=detects)
    choice = TopicSelection(
        topic,
        calibration=inventory.settings.wants_metres,
        attitude=inventory.settings.wants_imu,
        imu=imu_topic,
        results=recorded,
        waterline=recorded_topic,
    )
    recordings = _recordings(data, labels, water, choice, inventory, detects, losses.append)
    if detections and len(detections) != len(recordings):
        names = ", ".join(each.name for each in recordings)
        raise click.UsageError(f"give --detections once for each of {names}.")
    sources = _prediction_sources(inventory.settings, recorded, detections, compare)

    with ExitStack() as stack:
        drafts = {
            write: stack.enter_context(replacing(path))
            for write, path in ((page, report), (summary.as_json, json_path))
            if path
        }
        evaluation = run_evaluation(recordings, sources, tolerance, pictures=bool(report))
        for write, draft in drafts.items():
            draft.write_text(write(evaluation, losses), encoding="utf-8", errors="replace")
    for loss in losses:
        click.echo(f"deepwl: {loss}", err=True)
    click.echo(summary.as_text(evaluation))
    figures = evaluation.overall(0)
    if failures := list(filter(None, (each.failure(figures) for each in requirements))):
        raise Shortfall("; ".join(failures))


def _check_suffix(path: Path | None, option: str, *suffixes: str) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise click.UsageError(f"{option} takes a {suffixes[0]} file, not {path}.")


def _recordings(
    data: Path,
    labels: Path | None,
    water: str | None,
    choice: "TopicSelection",
    inventory: "Inventory",
    detects: bool,
    report: Report,
) -> "list[Recording]":
    from deepwl_ros import Detector
    from deepwl_ros.core.reduced import full_size
    from deepwl_ros.io.readers.reader import is_bag, read_frames
    from deepwl_ros.pipeline import sampled
    from deepwl_ros.tools.evaluation.runner import find_recordings

    working = Detector(inventory.settings).working_size if detects else full_size
    recordings = find_recordings(
        data,
        labels,
        water,
        lambda path: read_frames(
            path, choice, sampled(inventory.settings), report, working=working
        ),
        is_bag(data) or bool(choice.camera or choice.imu or choice.results),
        report,
        working,
    )
    return [replace(each, inventory=inventory) for each in recordings]


def _prediction_sources(
    settings: Settings, recorded: bool, detections: tuple[Path, ...], compare: Path | None
) -> "list[PredictionSource]":
    from deepwl_ros.tools.evaluation import predictions

    if recorded:
        first = predictions.as_recorded()
    elif detections:
        first = predictions.from_files(detections)
    else:
        name = settings.scout_model or settings.detect_model or "shipped"
        first = predictions.detecting(name, settings)
    if not compare:
        return [first]
    return [first, predictions.detecting(str(compare), predictions.models_in(compare, settings))]
