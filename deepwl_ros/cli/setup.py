from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import (
    PATH,
    Shortfall,
    chosen_settings,
    imu_option,
    settings_options,
    topic_option,
)
from deepwl_ros.core.errors import InputError

LONGEST = 600  # seconds of a recording that are used
TALLEST_CAMERA = 10  # metres. More is likely to be centimetres.


@click.command()
@click.argument("source", metavar="RECORDING", type=PATH)
@click.option("--output", "-o", type=PATH, required=True, help="A new .yaml file for the node.")
@click.option(
    "--bank-distance",
    type=click.FloatRange(1, 100_000),
    help="Metres from the camera to a straight bank that the boat faces squarely, at rest.",
)
@topic_option
@imu_option
@settings_options("detector", "stream", "metres")
def setup(
    source: Path,
    output: Path,
    bank_distance: float | None,
    topic: str | None,
    imu_topic: str | None,
    **options: Any,
) -> None:
    """Find the camera's tilt, its delay and the hull mask from two minutes of driving.

    Give --camera-height. Beside the file it saves a .jpg to check the result by.
    """
    from deepwl_ros.io.files import replacing
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.writers.overlay import write_picture
    from deepwl_ros.tools.setup.findings import conclude
    from deepwl_ros.tools.setup.outputs import check_picture, parameter_file
    from deepwl_ros.tools.setup.survey import Survey

    given, picture_path = chosen_settings(options), output.with_suffix(".jpg")
    if given.mounting == "tf":
        raise InputError("setup finds the camera_ settings, which mounting: tf does not use")
    if not 0 < given.camera_height <= TALLEST_CAMERA:
        raise InputError(
            f"give --camera-height: metres from the water to the lens, up to {TALLEST_CAMERA}"
        )
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{output} is to be a parameter file; end its name with .yaml")
    for path in filter(Path.exists, (output, picture_path)):
        raise InputError(f"{path} exists, and is never overwritten; choose another --output")

    choice = TopicSelection(topic, calibration=True, attitude=given.wants_imu, imu=imu_topic)
    with replacing(output) as draft:
        survey, start = Survey(given), None
        for frame in survey.frames(source, choice):
            start = frame.time if start is None else start
            if frame.time - start > LONGEST:
                click.echo(f"deepwl: only the first {LONGEST} s are used", err=True)
                break
            survey.add(frame)
        if not survey.clearest:
            raise InputError(f"no frame of {source} shows anything; check the lens and the light")
        findings = conclude(survey, given, bank_distance)
        if not findings.values:
            raise Shortfall(" ".join([*findings.open_questions, "Nothing was written."]))
        draft.write_text(parameter_file(findings, given), encoding="utf-8")
        write_picture(picture_path, check_picture(survey, survey.clearest, findings, given))
    for name, value in findings.values.items():
        shown = ("found" if value else "none") if name == "ignore_polygons" else value
        click.echo(f"{name}: {shown}. {findings.reasons[name]}")
    click.echo(f"Wrote {output}. Check it in {picture_path}.")
    if findings.open_questions:
        raise Shortfall(" ".join(findings.open_questions))
