from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import EXISTING, PATH, chosen_settings, label_options, settings_options
from deepwl_ros.core.errors import InputError


@click.command()
@click.argument("data", type=EXISTING)
@click.option("--output", "-o", type=PATH, required=True, help="A new .onnx file.")
@label_options
@settings_options(
    "detector", without=("search", "sample_interval", "refine", "track", "min_confidence")
)
def calibrate(
    data: Path, output: Path, labels: Path | None, water: str | None, **options: Any
) -> None:
    """Copy WLdetectNet, with confidences that match how often it is right on DATA.

    Use frames that the models were not trained on. The lines do not change.
    """
    from deepwl_ros import Detector
    from deepwl_ros.io.labels.sites import find_sites
    from deepwl_ros.tools.evaluation.calibration import calibrate, carried_threshold
    from deepwl_ros.training.metadata import copy_with_metadata

    if output.exists():
        raise InputError(f"{output} exists, and a model is never overwritten; choose another name")
    detector = Detector(replace(chosen_settings(options), search="guided", refine=True))
    calibration = calibrate(detector, find_sites(data, labels, water))
    threshold = carried_threshold(detector.model, calibration)
    changes = {"calibration": asdict(calibration), "threshold": threshold}
    copy_with_metadata(detector.model.path, output, detector.model.metadata | changes)
    click.echo(f"Wrote {output}: {calibration}, threshold {threshold}")
