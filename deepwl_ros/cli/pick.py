from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deepwl_ros.cli.options import PATH, chosen_settings, settings_options, topic_option
from deepwl_ros.core.errors import InputError, to_stderr
from deepwl_ros.io.files import new_folder

if TYPE_CHECKING:
    from deepwl_ros.tools.second_opinion import WaterFinder


@click.command()
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--output", "-o", type=PATH, required=True, help="A new folder.")
@click.option("--count", type=click.IntRange(1, 1000), default=14, help="How many frames.")
@click.option(
    "--tool",
    type=click.Choice(["labelme", "cvat"]),
    default="labelme",
    help="What will open the outlines.",
)
@click.option(
    "--teacher/--no-teacher",
    "wants_teacher",
    default=True,
    help="Ask a larger, slower network too, if torch is installed.",
)
@topic_option
@settings_options("detector", without=("track",))
def pick(
    source: Path,
    output: Path,
    count: int,
    tool: str,
    wants_teacher: bool,
    topic: str | None,
    **options: Any,
) -> None:
    """Save the frames of INPUT that are most worth labelling, with outlines to correct."""
    from deepwl_ros import Detector
    from deepwl_ros.io.labels.cvat import write_cvat
    from deepwl_ros.io.labels.labelme import write_labelme
    from deepwl_ros.io.labels.outline import ORIGIN, outline
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.writers.overlay import write_picture
    from deepwl_ros.tools.picking import frames_at, pick_frames
    from deepwl_ros.tools.second_opinion import merged, water_of

    detector, choice = Detector(chosen_settings(options)), TopicSelection(topic)
    with new_folder(output) as folder:
        teacher = _teacher() if wants_teacher and source.exists() else None
        chosen, pictures = pick_frames(detector, source, choice, count, teacher), []
        for frame in frames_at(source, choice, chosen, "saving"):
            image = frame.reduced.full()
            if (logits := detector.detect(image).water) is not None:
                name = f"{Path(frame.name).stem}.png"
                # A folder may hold both a.jpg and a.png.
                while (folder / "images" / name).exists():
                    name = f"{Path(name).stem}_{frame.number}.png"
                write_picture(folder / "images" / name, image)
                water = water_of(logits, image)
                water = merged(water, teacher(image)) if teacher else water
                pictures.append(outline(name, water))
        (write_labelme if tool == "labelme" else write_cvat)(folder, pictures)
    click.echo(
        f"Saved {len(pictures)} frames with {ORIGIN} outlines in {output}. "
        "Correct them, then run deepwl adapt on that folder."
    )


def _teacher() -> "WaterFinder | None":
    try:
        from deepwl_ros.training.recipes.teacher import Teacher

        return Teacher().water
    except (ModuleNotFoundError, InputError) as error:
        to_stderr(f"the outlines are the detector's own, as there is no teacher: {error}")
        return None
