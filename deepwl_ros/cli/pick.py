from itertools import islice
from pathlib import Path
from typing import Any

import click

from deepwl_ros.cli.options import PATH, chosen_settings, settings_options, topic_option
from deepwl_ros.io.files import new_folder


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
@topic_option
@settings_options("detector", without=("track",))
def pick(
    source: Path, output: Path, count: int, tool: str, topic: str | None, **options: Any
) -> None:
    """Save the frames of INPUT that are most worth labelling, with outlines to correct."""
    from deepwl_ros import Detector
    from deepwl_ros.core.imaging import size_of
    from deepwl_ros.io.labels.cvat import write_cvat
    from deepwl_ros.io.labels.labelme import write_labelme
    from deepwl_ros.io.labels.outline import ORIGIN, outline
    from deepwl_ros.io.readers.ahead import read_ahead
    from deepwl_ros.io.readers.reader import read_frames
    from deepwl_ros.io.readers.topics import TopicSelection
    from deepwl_ros.io.writers.overlay import write_picture
    from deepwl_ros.pipeline import sampled
    from deepwl_ros.tools.picking import SPACING, pick_frames

    detector, choice = Detector(chosen_settings(options)), TopicSelection(topic)
    with new_folder(output) as folder:
        wanted, working = sampled(detector.settings), detector.working_size
        frames = read_frames(source, choice, wanted, spacing=SPACING, working=working)
        chosen, pictures = pick_frames(detector, read_ahead(frames, "looking"), count), []
        frames = islice(read_frames(source, choice, chosen, report=lambda _: None), len(chosen))
        for frame in read_ahead(frames, "saving"):
            if (
                frame.image is not None
                and (logits := detector.detect(frame.image).water) is not None
            ):
                name = f"{Path(frame.name).stem}.png"
                # A folder may hold both a.jpg and a.png.
                while (folder / "images" / name).exists():
                    name = f"{Path(name).stem}_{frame.index}.png"
                write_picture(folder / "images" / name, frame.image)
                pictures.append(outline(name, size_of(frame.image), logits))
        (write_labelme if tool == "labelme" else write_cvat)(folder, pictures)
    click.echo(
        f"Saved {len(pictures)} frames with {ORIGIN} outlines in {output}. "
        "Correct them, then run deepwl adapt on that folder."
    )
