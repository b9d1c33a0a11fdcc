from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import field_options, job_options


@click.command()
@job_options
@field_options
def generate(data: Path, **options: Any) -> None:
    """Train WLgenerateNet on the sites in DATA, and write a contact sheet of its patches."""
    from deepwl_ros.io.labels.sites import find_sites
    from deepwl_ros.io.writers.overlay import write_picture
    from deepwl_ros.training.data.patches import PatchCutter
    from deepwl_ros.training.job import Job
    from deepwl_ros.training.recipes import generator
    from deepwl_ros.training.recipes.classifier import real_positives

    job = Job(find_sites(data), **options)
    gan = generator.train_generator(job, real_positives(job, PatchCutter(job.sites, **job.fields)))
    sheet = job.output / "wlgeneratenet.png"
    write_picture(sheet, generator.contact_sheet(generator.generate(job, gan, 128), columns=16))
    click.echo(f"Wrote {sheet}")
