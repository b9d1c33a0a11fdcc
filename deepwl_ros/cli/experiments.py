from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import job_options, network_option


@click.command()
@job_options
@network_option
@click.option(
    "--frames",
    type=click.IntRange(1, 200),
    default=12,
    help="Frames of each site for tuning and for the tables.",
)
@click.option("--fog-frames", type=click.IntRange(2), default=150, help="Frames for Table IV.")
def experiments(data: Path, frames: int, fog_frames: int, **options: Any) -> None:
    """Repeat the paper's experiments on DATA, and write report.md with its plots.

    DATA holds train/, val/ and test/, or three or more sites, of which the last two are val and
    test. The guided search takes part with its shipped models.
    """
    from deepwl_ros import Detector
    from deepwl_ros.training.job import Job
    from deepwl_ros.training.paper.experiments import Experiments
    from deepwl_ros.training.paper.splits import find_splits

    splits = find_splits(data)
    study = Experiments(Job(splits.train, **options), splits, Detector(), frames, fog_frames)
    click.echo(f"Wrote {study.write_report()}")
