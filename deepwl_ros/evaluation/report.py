"""Scores of whole sites, and their tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.imaging import Array
from deepwl_ros.errors import InputError
from deepwl_ros.evaluation.metrics import (
    LABELS,
    NOT_DETECTED,
    TOLERANCE,
    Scores,
    Truth,
    columns,
    mean_scores,
    stability,
)
from deepwl_ros.outputs.detections import read_detections
from deepwl_ros.outputs.tables import table
from deepwl_ros.sources.labelled import Site

Method = Callable[[Array, Truth], Scores]  # finds the line in an image, and scores it


def detector_method(detector: Detector, tolerance: float = TOLERANCE) -> Method:
    return lambda image, truth: truth.score(
        (line.points for line in detector.detect(image).polylines), tolerance
    )


def score_site(site: Site, method: Method) -> list[Scores]:
    return [method(frame.image, Truth(frame.water)) for frame in site]


def score_detections(site: Site, path: Path, tolerance: float) -> list[Scores]:
    """A frame that the file lacks scores 0."""
    found = read_detections(path)
    if not any(image.stem in found for image, _ in site.pairs):
        raise InputError(f"{path} names no frame of {site.name}; give the detections of that site")
    return [
        Truth(frame.water).score(found[stem], tolerance)
        if (stem := Path(frame.name).stem) in found
        else NOT_DETECTED
        for frame in site
    ]


def scores_table(sites: Mapping[str, Sequence[Scores]]) -> str:
    """Means over each site's frames, then over the sites."""
    means = [mean_scores(scores) for scores in sites.values()]
    rows = [
        [name, len(sites[name]), *astuple(mean)] for name, mean in zip(sites, means, strict=True)
    ]
    rows.append(["mean", "", *astuple(mean_scores(means))])
    return table(["site", "frames", *LABELS], rows)


def stability_table(runs: Mapping[str, Sequence[Scores]]) -> str:
    def cell(values: Array) -> object:
        steadiness, deviation = stability(values)
        return (
            f"{steadiness:+.3f} (sd {deviation:.{0 if deviation >= 100 else 3}f})"
            if deviation >= 0
            else deviation
        )

    return table(
        ["stability (Eq. 7)", *LABELS],
        ([name, *map(cell, columns(scores))] for name, scores in runs.items()),
    )
