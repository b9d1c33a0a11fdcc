from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import (
    EXISTING,
    PATH,
    Shortfall,
    chosen_settings,
    label_options,
    run_options,
    settings_options,
)
from deepwl_ros.io.files import new_folder


@click.command()
@click.argument("data", type=EXISTING)
@click.option("--output", "-o", type=PATH, required=True, help="A new folder for the models.")
@click.option(
    "--check",
    type=EXISTING,
    help="Other labelled frames to judge on. [default: DATA's last quarter]",
)
@label_options
@run_options
@settings_options("detector", without=("search", "sample_interval", "track"))
def adapt(
    data: Path,
    output: Path,
    check: Path | None,
    labels: Path | None,
    water: str | None,
    length: float,
    seed: int,
    device: str,
    **options: Any,
) -> None:
    """Fine-tune the model on the labelled frames in DATA, and say whether that helped.

    Exits with status 2 if the new model is worse.
    """
    from deepwl_ros import Detector
    from deepwl_ros.core.result import TOLERANCE
    from deepwl_ros.io.labels.sites import find_sites
    from deepwl_ros.io.writers.tables import table
    from deepwl_ros.tools.evaluation import predictions as contenders
    from deepwl_ros.tools.evaluation import summary
    from deepwl_ros.tools.evaluation.page import page
    from deepwl_ros.tools.evaluation.runner import run_evaluation, site_recording
    from deepwl_ros.training.job import Job
    from deepwl_ros.training.recipes import adapt as tuning

    settings, sites = chosen_settings(options), find_sites(data, labels, water)
    learning, checking = (
        (sites, find_sites(check, water=water)) if check else tuning.hold_out(sites)
    )
    tuning.refuse_shared_frames(learning, checking)
    start = Detector(settings)
    with new_folder(output) as folder:
        tuning.adapt(Job(learning, folder, length=length, seed=seed, device=device), start)
        running = [
            contenders.detecting("before", settings),
            contenders.detecting("after", contenders.models_in(folder, settings)),
        ]
        trial = run_evaluation(
            [site_recording(site) for site in checking], running, TOLERANCE, True
        )
        (folder / "report.html").write_text(page(trial, []), encoding="utf-8", errors="replace")
    scores = summary.tables(trial)[0]
    before, after = (trial.overall(index)["f1"] for index in range(2))
    click.echo(f"{table(scores.header, scores.rows)}\n")
    change = (
        f"F1 went from {before:.3f} to {after:.3f} on {sum(map(len, checking))} held-out frames"
    )
    if after < before:
        raise Shortfall(f"the new model in {output} is worse: {change}; keep the old one")
    click.echo(
        f"{change}. See {output / 'report.html'}. To use the new model, set both:\n"
        f"  scout_model: {output.resolve() / 'scout.onnx'}\n"
        f"  detect_model: {output.resolve() / 'wldetectnet_guided.onnx'}"
    )
