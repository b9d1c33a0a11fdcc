"""Where the boat went, from its GPS. Places are metres east and north of the first fix."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pyproj import Proj

from deepwl_ros.core.imaging import Array

LONGEST_GAP = 2.5  # seconds between two fixes, so that a 1 Hz receiver may lose one
WILD = 50.0  # metres from the fixes about it
UNSTATED_ERROR = 5.0  # metres, as for a receiver with no corrections
LEAST_ERROR = 0.2  # metres: the antenna sways, and the clocks differ a little
# Nine in ten of a round, normal scatter lie within this many standard deviations.
NINE_IN_TEN = math.sqrt(-2 * math.log(0.1))


class Fix(NamedTuple):
    time: float
    longitude: float
    latitude: float
    variance: float  # square metres, along the worse axis; 0 if the receiver does not say


class Track:
    def __init__(self, fixes: Array) -> None:
        """`fixes` has a row for each `Fix`, in any order."""
        fixes = fixes[np.unique(fixes[:, 0], return_index=True)[1]]
        fixes = fixes[_are_tame(_flat_map(fixes[0]), fixes)]
        self._map = _flat_map(fixes[0])
        self.times: Array = fixes[:, 0]
        self.places: Array = np.column_stack(self._map(fixes[:, 1], fixes[:, 2]))
        stated = np.maximum(NINE_IN_TEN * np.sqrt(fixes[:, 3]), LEAST_ERROR)
        self.errors: Array = np.where(fixes[:, 3] > 0, stated, UNSTATED_ERROR)

    def at(self, times: Array) -> Array:
        """(N, 3) of east, north and their error. NaN where the GPS had no fix."""
        columns = (*self.places.T, self.errors)
        return np.column_stack([between(times, self.times, e, LONGEST_GAP) for e in columns])

    def stretches(self) -> list[Array]:
        """The numbers of the fixes, split where the GPS had none."""
        gaps = np.flatnonzero(np.diff(self.times) > LONGEST_GAP) + 1
        return np.split(np.arange(len(self.times)), gaps)

    def degrees(self, places: Array) -> Array:
        """(N, 2) of longitude and latitude, on WGS 84."""
        return np.column_stack(self._map(places[:, 0], places[:, 1], inverse=True))


def between(times: Array, known_times: Array, values: Array, longest_gap: float) -> Array:
    """`values` interpolated to `times`. NaN outside them, and across a longer gap."""
    after = np.searchsorted(known_times, times).clip(0, len(known_times) - 1)
    gaps = known_times[after] - known_times[np.maximum(after - 1, 0)]
    found = np.interp(times, known_times, values, left=np.nan, right=np.nan)
    return np.where((gaps > longest_gap) & (known_times[after] != times), np.nan, found)


def _flat_map(origin: Array) -> Proj:
    return Proj(proj="aeqd", lon_0=float(origin[1]), lat_0=float(origin[2]), ellps="WGS84")


def _are_tame(flat_map: Proj, fixes: Array) -> Array:
    """A receiver that is starting, or under a bridge, may give a fix that is far off."""
    places = np.column_stack(flat_map(fixes[:, 1], fixes[:, 2]))
    about = sliding_window_view(np.pad(places, ((2, 2), (0, 0)), "reflect"), 5, axis=0)
    off = np.hypot(*(places - np.median(about, axis=2)).T)
    return np.asarray(off <= max(WILD, off.min()))
