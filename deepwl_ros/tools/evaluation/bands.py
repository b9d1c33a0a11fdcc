"""A trip in colours: whether the boat saw, how much of the view had a line, and how near."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.detection.tracing import runs
from deepwl_ros.tools.evaluation.trip import Trip

SLOTS = 1000  # equal parts of a trip, each with the worst that it holds
# These stay apart for people who confuse red and green.
GOOD, FAIR, BAD, UNKNOWN = "#3b8fd0", "#f0b429", "#b3202c", "#9aa1ad"


@dataclass(frozen=True, eq=False)
class Band:
    title: str
    legend: list[tuple[str, str]]  # each level's words and colour, from good to bad
    levels: Array  # for each slot

    def runs(self) -> Iterator[tuple[str, list[slice]]]:
        """Each colour, with its runs of slots. The worst comes last."""
        for level, (_, colour) in enumerate(self.legend):
            yield colour, runs(self.levels == level, 1)


def slot_edges(trip: Trip) -> Array:
    return trip.start + np.linspace(0, trip.length, SLOTS + 1)


def bands_of(trip: Trip) -> list[Band]:
    steps = trip.steps
    firsts = np.searchsorted(steps["start"], slot_edges(trip)[:-1], "right") - 1
    firsts[0] = 0

    def band(title: str, *levels: tuple[str, str, Array | bool]) -> Band:
        """A later level wins."""
        found = np.zeros(len(steps), int)
        for level, (_, _, where) in enumerate(levels):
            found[where] = level
        legend = [(words, colour) for words, colour, _ in levels]
        return Band(title, legend, np.maximum.reduceat(found, firsts))

    width, nearest = np.maximum(steps["line_width"], steps["is_open_water"]), steps["nearest"]
    bands = [
        band(
            "Sight",
            ("sees", GOOD, True),
            ("sensor fault", FAIR, trip.has_sensor_fault()),
            ("blind", BAD, steps["blind"]),
        ),
        band(
            "Width with a line, or open water",
            ("80% or more", GOOD, True),
            ("under 80%", FAIR, width < 0.8),
            ("under 50%", BAD, width < 0.5),
        ),
        band(
            "The nearest thing in view",
            ("6 m or more", GOOD, True),
            ("no scan", UNKNOWN, np.isnan(nearest)),
            ("under 6 m", FAIR, nearest < 6),
            ("under 3 m", BAD, nearest < 3),
        ),
    ]
    return bands if trip.has_metres else bands[:2]


def strip(band: Band) -> str:
    """The band along the clock, as SVG."""
    paths = "".join(
        f'<path d="{"".join(f"M{run.start} 0H{run.stop}V1H{run.start}Z" for run in slots)}" '
        f'fill="{colour}" stroke="{colour}" vector-effect="non-scaling-stroke"/>'
        for colour, slots in band.runs()
        if slots
    )
    return (
        f'<svg class="strip" viewBox="0 0 {SLOTS} 1" preserveAspectRatio="none" role="img" '
        f'aria-label="{band.title}, over time">{paths}</svg>'
    )
