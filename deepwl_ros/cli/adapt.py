from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from deepwl_ros.cli.options import (
    EXISTING,
    PATH,
    Shortfall,
    chosen_settings,
    label_options,
    run_options,
    settings_options,
    topic_option,
)
from deepwl_ros.io.files import new_folder

if TYPE_CHECKING:
    from deepwl_ros.tools.evaluation.adaptation import Verdict


@click.command()
@click.argument("data", type=EXISTING)
@click.option("--output", "-o", type=PATH, required=True, help="A new folder for the models.")
@click.option(
    "--corrected", type=EXISTING, help="Labelled frames, to learn from beside a recording."
)
@click.option(
    "--check",
    type=EXISTING,
    help="Other labelled frames to judge on. [default: the last quarter of the labelled ones]",
)
@topic_option
@label_options
@run_options
@settings_options("detector", without=("search", "sample_interval", "track"))
def adapt(
    data: Path,
    output: Path,
    corrected: Path | None,
    check: Path | None,
    topic: str | None,
    labels: Path | None,
    water: str | None,
    length: float,
    seed: int,
    device: str,
    **options: Any,
) -> None:
    """Fine-tune the models on DATA: a bag, video or folder with no labels, or labelled frames.

    Exits with status 2 if the new models are worse.
    """
    from deepwl_ros import Detector
    from deepwl_ros.io.labels.sites import find_sites, has_labels
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.tools.evaluation.adaptation import judge_on_labels, judge_on_teacher
    from deepwl_ros.tools.evaluation.predictions import models_in
    from deepwl_ros.training.job import Job
    from deepwl_ros.training.recipes import adapt as tuning
    from deepwl_ros.training.recipes.labelling import teach

    is_recording = not (has_labels(data) or (labels and not corrected))
    if corrected and not is_recording:
        raise click.UsageError(f"{data} has labels, and --corrected goes with a recording.")
    labelled = corrected if is_recording else data
    sites = find_sites(labelled, labels, water) if labelled else []
    learning, checking = (
        (sites, find_sites(check, water=water)) if check else tuning.hold_out(sites)
    )
    tuning.refuse_shared_frames(learning, checking)
    settings = chosen_settings(options)
    start, verdicts = Detector(settings), []
    with new_folder(output) as folder, TemporaryDirectory() as lessons_folder:
        job = Job(learning, folder, length=length, seed=seed, device=device)
        overruled = 0.0
        if is_recording:
            taught, lessons, overruled = teach(data, TopicSelection(topic), start, job.device)
            job = tuning.with_lessons(job, lessons, Path(lessons_folder))
        tuning.adapt(job, start, tuning.blend_for(overruled, has_corrections=bool(learning)))
        adapted = models_in(folder, settings)
        if is_recording:
            report = folder / ("agreement.html" if checking else "report.html")
            verdicts.append(judge_on_teacher(taught, start, Detector(adapted), report))
        if checking:
            verdicts.append(judge_on_labels(checking, settings, adapted, folder / "report.html"))
    _announce(verdicts, output)


def _announce(verdicts: "list[Verdict]", output: Path) -> None:
    """The last verdict decides: labels outrank the teacher."""
    *others, last = verdicts
    for text in filter(None, [*(each.change for each in others), last.table]):
        click.echo(f"{text}\n")
    if last.is_worse:
        raise Shortfall(f"the new model in {output} is worse: {last.change}; keep the old one")
    click.echo(
        f"{last.change}. See {output / 'report.html'}. To use the new model, set both:\n"
        f"  scout_model: {output.resolve() / 'scout.onnx'}\n"
        f"  detect_model: {output.resolve() / 'wldetectnet_guided.onnx'}"
    )
