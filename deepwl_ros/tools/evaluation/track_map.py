"""The boat's track in a band's colours, with the shoreline, as SVG. It needs no map tiles."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.detection.tracing import runs
from deepwl_ros.geometry.shoreline import Piece
from deepwl_ros.geometry.track import Track
from deepwl_ros.tools.evaluation.bands import UNKNOWN, Band

WIDTH, LOWEST, HIGHEST, MARGIN, FOOT = 360, 110, 400, 25, 14
SMALLEST_SPAN = 20.0  # metres, so that a moored boat's GPS noise does not look like a trip
INK, SHORE = "#1c2330", "#8a7a5c"


class TrackMap:
    def __init__(self, track: Track, slot_edges: Array, shore: Sequence[Piece]) -> None:
        self._track, self._shore = track, shore
        self._slot_edges = self._places_at(slot_edges)
        places = np.vstack([track.places, *(piece.places for piece in shore)])
        low, high = places.min(axis=0), places.max(axis=0)
        span = np.maximum(high - low, (SMALLEST_SPAN, SMALLEST_SPAN / 4))
        self._scale = float(np.min((np.array([WIDTH, HIGHEST]) - 2 * MARGIN) / span))
        self._height = max(LOWEST, round(self._scale * span[1]) + 2 * MARGIN)
        self._centre = (low + high) / 2

    def svg(self, band: Band, marks: Iterable[tuple[str, float]]) -> str:
        """`marks` are a letter or a digit, and the time at whose place it stands."""
        lone_fixes = [
            self._track.places[each] for each in self._track.stretches() if len(each) == 1
        ]
        parts = [
            self._path([piece.places for piece in self._shore], SHORE, 1.5),
            self._path(lone_fixes, UNKNOWN, 4),
        ]
        for colour, slots in band.runs():
            lines = (self._slot_edges[run.start : run.stop + 1] for run in slots)
            fixed = [line[run] for line in lines for run in runs(~np.isnan(line[:, 0]), 1)]
            parts.append(self._path(fixed, colour, 4))
        for label, time in [("S", self._track.times[0]), *marks]:
            x, y = self._pixels(self._places_at(np.array([time])))[0]
            if not math.isnan(x):
                parts.append(
                    f'<path d="M{x:.1f} {y:.1f}l-5-9a8 8 0 1 1 10 0Z" fill="#fff" stroke="{INK}"/>'
                    f'<text x="{x:.1f}" y="{y - 11:.1f}" text-anchor="middle">{label}</text>'
                )
        return (
            f'<svg class="map" viewBox="0 0 {WIDTH} {self._height + FOOT}" role="img" '
            f'aria-label="{band.title}, along the track">{"".join(parts)}{self._foot()}</svg>'
        )

    def _places_at(self, times: Array) -> Array:
        return np.asarray(self._track.at(times)[:, :2])

    def _pixels(self, places: Array) -> Array:
        offsets = (places - self._centre) * (self._scale, -self._scale)
        return np.asarray(offsets + np.array([WIDTH, self._height]) / 2)

    def _path(self, lines: list[Array], colour: str, width: float) -> str:
        def steps(line: Array) -> str:
            points = [f"{x:.1f} {y:.1f}" for x, y in self._pixels(line)]
            return f"M{points[0]}L{' '.join(points[1:] or points)}"

        return (
            f'<path d="{"".join(map(steps, lines))}" fill="none" stroke="{colour}" '
            f'stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round"/>'
        ) * bool(lines)

    def _foot(self) -> str:
        """A scale bar of a round length, and north."""
        longest, y = WIDTH / 3 / self._scale, self._height + FOOT - 8
        decade = 10 ** math.floor(math.log10(longest))
        metres = max(each * decade for each in (1, 2, 5) if each * decade <= longest)
        end = MARGIN + metres * self._scale
        return (
            f'<path d="M{MARGIN} {y - 5}V{y}H{end:.1f}V{y - 5}" fill="none" stroke="{INK}"/>'
            f'<text x="{end + 5:.0f}" y="{y}">{metres} m</text>'
            f'<text x="{WIDTH - MARGIN}" y="{y}" text-anchor="end">north is up</text>'
        )
