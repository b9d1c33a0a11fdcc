"""Which sites the experiments train, choose and report on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.labels.sites import Site, find_sites
from deepwl_ros.tools.evaluation.metrics import Scores, Truth, mean_scores

Sample = list[list[tuple[Array, Truth]]]  # for each site, some images and their truth
Method = Callable[[Array, Truth], Scores]  # finds the line in an image, and scores it


@dataclass(frozen=True)
class Splits:
    train: list[Site]
    val: list[Site]
    test: list[Site]


def find_splits(root: Path) -> Splits:
    """train/, val/ and test/ if `root` has them. Otherwise its last two sites are val and test."""
    if (root / "train").is_dir():
        return Splits(*(find_sites(root / name) for name in ("train", "val", "test")))
    sites = find_sites(root)
    if len(sites) < 3:
        raise InputError(
            f"{root} holds {len(sites)} site(s); give three or more, or train/, val/ and test/"
        )
    return Splits(sites[:-2], sites[-2:-1], sites[-1:])


def take_sample(sites: Sequence[Site], count: int) -> Sample:
    """Up to `count` evenly spread frames of each site."""
    sample = []
    for site in sites:
        chosen = np.unique(((np.arange(count) + 0.5) * len(site) / count).astype(int))
        thinned = replace(site, pairs=tuple(site.pairs[index] for index in chosen))
        sample.append([(frame.image, Truth(frame.water)) for frame in thinned])
    return sample


def score_sample(sample: Sample, method: Method) -> Scores:
    return mean_scores(mean_scores(method(*frame) for frame in site) for site in sample)


def detector_method(detector: Detector) -> Method:
    return lambda image, truth: truth.score(
        line.points for line in detector.detect(image).polylines
    )
