"""Turns frames with no masks into model-labelled sites, which are kept in the job's folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, shrink
from deepwl_ros.core.pictures import read_image
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.files import new_folder
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.io.readers.images import pictures_in
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import TopicSelection
from deepwl_ros.io.writers.overlay import write_picture
from deepwl_ros.tools.evaluation.agreement import TaughtFrame
from deepwl_ros.tools.picking import frames_at, pick_frames
from deepwl_ros.tools.second_opinion import merged, water_of
from deepwl_ros.training.data.boxes import inside_boxes, read_boxes
from deepwl_ros.training.data.frames import FRAME_SCALE
from deepwl_ros.training.job import Job
from deepwl_ros.training.recipes.teacher import Teacher

BOXED_SHARE, UNLABELLED_SHARE = 0.12, 0.04  # of the draws
MOST_UNLABELLED = 128  # frames of one recording
FEWEST_TAUGHT, MOST_TAUGHT, HELD_OUT_EVERY = 4, 80, 6  # frames, for adapting

Pictures = Iterator[tuple[Array, Array]]  # each with where it is known not to be water


def with_teacher_labels(job: Job, boxed: Path | None, unlabelled: Sequence[Path]) -> Job:
    """The job with a site more for the folder with boxes, and one for the recordings."""
    sources: dict[str, tuple[Callable[[], Pictures], float]] = {}
    if boxed:
        sources["model_labelled_boxes"] = partial(_boxed, boxed), BOXED_SHARE
    if unlabelled:
        sources["model_labelled_recordings"] = partial(_sampled, unlabelled), UNLABELLED_SHARE
    teacher = cache(partial(Teacher, job.device))
    for name, (pictures, share) in sources.items():
        if not (job.output / name).exists():
            # Read first, so that a bad file is refused before the teacher is downloaded.
            read = list(pictures())
            # The teacher misses small things, so it never overrules a box.
            labelled = (
                (image, teacher().water(image) & ~solid) for image, solid in tqdm(read, name)
            )
            write_site(job.output / name, labelled)
        sites = [*job.sites, *find_sites(job.output / name)]
        job = replace(job, sites=sites, shares={**job.shares, name: share})
    return job


class Teaching(NamedTuple):
    frames: list[TaughtFrame]  # as the teacher sees them
    lessons: list[tuple[Array, Array]]  # pictures with masks to learn
    overruled: float  # the fraction of those masks in which the teacher changed the detector's


def teach(source: Path, choice: TopicSelection, start: Detector, device: str) -> Teaching:
    """Label varied frames of a recording."""
    chosen = pick_frames(start, source, choice, MOST_TAUGHT)
    if len(chosen) < FEWEST_TAUGHT:
        raise InputError(
            f"only {len(chosen)} usable frame(s) of {source} differ; give {FEWEST_TAUGHT} or more"
        )
    teacher, taught, lessons, overruled = Teacher(device), [], [], []
    for number, frame in enumerate(frames_at(source, choice, chosen, "labelling")):
        image = shrink(frame.reduced.full(), FRAME_SCALE)
        is_held_out = number % HELD_OUT_EVERY == HELD_OUT_EVERY // 2
        if (own := start.detect(image).water) is not None:
            taught.append(TaughtFrame(frame.name, image, teacher.water(image), is_held_out))
            if not is_held_out:
                water = water_of(own, image)
                lessons.append((image, merged(water, taught[-1].water)))
                overruled.append(np.mean(lessons[-1][1] != water))
    return Teaching(taught, lessons, float(np.mean(overruled)))


def write_site(folder: Path, labelled: Iterable[tuple[Array, Array]]) -> None:
    with new_folder(folder) as draft:
        for number, (image, water) in enumerate(labelled):
            for part, picture in (("images", image), ("masks", 255 * water.astype(np.uint8))):
                write_picture(draft / part / f"{number:05}.png", picture)


def _boxed(folder: Path) -> Pictures:
    boxes, paths = read_boxes(folder), pictures_in(folder)
    for stem in boxes.keys() - {path.stem for path in paths}:
        raise InputError(f"{folder}/boxes.csv names {stem}, but there is no such picture")
    for path in paths:
        image = read_image(path)
        yield image, inside_boxes(boxes.get(path.stem, []), image.shape)


def _sampled(recordings: Sequence[Path]) -> Pictures:
    """Frames spread evenly through recordings of any length."""
    for recording in recordings:
        kept: list[Array] = []
        every = 1
        images = (frame.image for frame in read_frames(recording) if frame.image is not None)
        for index, image in enumerate(images):
            if index % every == 0:
                kept.append(shrink(image, FRAME_SCALE))
            if len(kept) > MOST_UNLABELLED:
                kept, every = kept[::2], 2 * every
        yield from ((image, np.zeros(image.shape[:2], bool)) for image in kept)
