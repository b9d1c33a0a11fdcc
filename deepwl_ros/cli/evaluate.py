from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import EXISTING, POSITIVE, settings_options


@click.command()
@click.argument("data", type=EXISTING)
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
@settings_options("sample_interval")
def evaluate(data: Path, detections: tuple[Path, ...], tolerance: float, **settings: Any) -> None:
    """Score against the masks in DATA: a folder with images/ and masks/, or a folder of them."""
    from deepwl_ros import Detector
    from deepwl_ros.evaluation import report
    from deepwl_ros.sources.labelled import find_sites

    sites = find_sites(data)
    if not detections:
        method = report.detector_method(Detector(**settings), tolerance)
        scores = {site.name: report.score_site(site, method) for site in sites}
    elif len(detections) == len(sites):
        pairs = zip(sites, detections, strict=True)
        scores = {site.name: report.score_detections(site, path, tolerance) for site, path in pairs}
    else:
        names = ", ".join(site.name for site in sites)
        raise click.UsageError(f"give --detections once for each of {names}.")
    click.echo(f"Tolerance {tolerance:g} px\n\n{report.scores_table(scores)}\n")
    click.echo(report.stability_table(scores))
