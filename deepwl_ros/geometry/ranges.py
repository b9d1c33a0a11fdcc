"""A waterline in metres: its points on the water, and the nearest bank on each bearing."""

import math
from dataclasses import dataclass, field

import numpy as np

from deepwl_ros.core.imaging import REFERENCE_DIAGONAL, Array
from deepwl_ros.core.result import TOLERANCE, Status, Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose
from deepwl_ros.geometry.probing import looks_above, probe

BINS = 360
BIN_WIDTH = 2 * math.pi / BINS
BEARINGS = BIN_WIDTH * np.arange(BINS) - math.pi  # the middle of each bin, anticlockwise
NEAREST = 0.1  # metres
COVERAGE = 0.9  # of the true ranges, that lie within a point's uncertainty
# A line that slopes is farther off along the bearing than across itself. Chosen on val.
SLANT = 1.6
LARGEST_RELATIVE_ERROR = 0.5  # the range stops where the usual errors would lengthen it this much
HORIZON_MARGIN = 0.5  # degrees, for the line's own error


@dataclass(frozen=True, eq=False)
class Ranges:
    """By default, nothing is known."""

    range_max: float
    # For each of BEARINGS: metres to the nearest bank, inf for water seen clear, NaN for unknown.
    scan: Array = field(default_factory=lambda: np.full(BINS, np.nan, np.float32))
    # (N, 5) of x, y, z, confidence and range uncertainty.
    points: Array = field(default_factory=lambda: np.empty((0, 5), np.float32))
    # The rest are for each of BEARINGS too. Degrees of the lowest line, or NaN with no line.
    above_horizon: Array = field(default_factory=lambda: np.full(BINS, np.nan))
    # Metres to where unbroken water is seen, at most range_max. 0 with no proof of any.
    seen_to: Array = field(default_factory=lambda: np.zeros(BINS))
    # Whether the nearest part of the view is land already, so that the bank may be nearer still.
    at_foot: Array = field(default_factory=lambda: np.zeros(BINS, bool))


def _pixel_error(confidences: Array) -> Array:
    """The error, in reference pixels, that a fraction COVERAGE of such points stay within.

    A confidence is the chance of being within TOLERANCE, and errors fall off exponentially.
    """
    misses = 1 - np.clip(confidences, 0.05, COVERAGE)
    return np.asarray(SLANT * TOLERANCE * math.log(1 - COVERAGE) / np.log(misses))


def _angle_error(pixel_errors: Array | float, camera: Camera, settings: Settings) -> Array:
    per_pixel = math.hypot(*camera.size) / REFERENCE_DIAGONAL / min(camera.focal)
    return np.asarray(np.hypot(pixel_errors * per_pixel, math.radians(settings.attitude_error)))


def longest_range(camera: Camera, height: float, settings: Settings) -> float:
    # Raising a low ray by an angle e takes its range from r to r / (1 - e r / height).
    fraction = LARGEST_RELATIVE_ERROR / (1 + LARGEST_RELATIVE_ERROR)
    reach = fraction * height / float(_angle_error(TOLERANCE, camera, settings))
    return max(0.25, math.floor(4 * min(reach, settings.max_range)) / 4)


def measure(
    waterline: Waterline, camera: Camera, pose: Pose, range_max: float, settings: Settings
) -> Ranges:
    """Any land that has lasted gives a range. Clear needs water seen up to a plausible line."""
    if waterline.status is Status.UNUSABLE:
        return Ranges(range_max)
    lines = _Lines(waterline, camera, pose)
    view = probe(waterline, camera, pose, BEARINGS, range_max)
    doubt_rays = camera.rays(waterline.doubts)
    doubts = pose.on_water(doubt_rays)
    new_land = _nearest(pose.on_water(camera.rays(waterline.new_land)))
    nearest = np.minimum.reduce([lines.nearest, _nearest(doubts), view.land_at_foot])

    # No waterline lies above the horizon: a near thing was taken for water, or the tilt is wrong.
    highest = HORIZON_MARGIN + settings.attitude_error
    plausible = lines.elevation <= highest
    if waterline.status is Status.OPEN_WATER:
        plausible = ~looks_above(camera, pose, BEARINGS, highest)
    # A line places the end of the water more finely than the probes do.
    seen_to = np.minimum(np.where(nearest <= view.broken_at, nearest, view.water_to), new_land)
    # Water that ends at a near range is proven by that range.
    # An unconfirmed far bank proves nothing clear, but leaves the water before it seen.
    bounded = plausible | (_least(in_bins(doubts), _elevations(doubt_rays, pose)) <= highest)
    seen_to[~bounded & (seen_to >= range_max)] = 0
    scan = np.where(nearest <= range_max, nearest.clip(NEAREST), np.nan)
    scan[plausible & (seen_to >= range_max) & (nearest > range_max)] = np.inf
    # The edge of a cover looks like a bank, and anything may be behind it.
    scan[view.covered] = np.nan
    return Ranges(
        range_max,
        scan.astype(np.float32),
        lines.cloud(range_max, settings),
        above_horizon=lines.elevation,
        seen_to=seen_to,
        at_foot=np.isfinite(view.land_at_foot) & ~view.covered,
    )


class _Lines:
    """The confirmed lines on the water."""

    def __init__(self, waterline: Waterline, camera: Camera, pose: Pose) -> None:
        lines, self._camera, self._pose = waterline.polylines, camera, pose
        rays = camera.rays(np.concatenate([np.empty((0, 2)), *(line.points for line in lines)]))
        self._places = places = pose.on_water(rays)
        self._confidences = np.concatenate([np.empty(0), *(line.confidences for line in lines)])
        owners = np.repeat(np.arange(len(lines)), [len(line.points) for line in lines])
        starts = np.flatnonzero((owners[1:] == owners[:-1]) & np.isfinite(np.diff(places[:, 0])))
        segments, bins, reaches = _crossings(places[starts], places[starts + 1])
        self.nearest = np.minimum(_nearest(places), _least(bins, reaches))
        degrees = _elevations(rays, pose)
        crossing = np.minimum(degrees[starts], degrees[starts + 1])[segments]
        lowest = np.minimum(_least(in_bins(places), degrees), _least(bins, crossing))
        self.elevation: Array = np.where(np.isfinite(lowest), lowest, np.nan)

    def cloud(self, range_max: float, settings: Settings) -> Array:
        places, confidences = self._places, self._confidences
        angle_errors = _angle_error(_pixel_error(confidences), self._camera, settings)
        depth = np.full(len(places), -settings.base_height)
        columns = [places, depth, confidences, _uncertainty(places, self._pose, angle_errors)]
        return np.asarray(np.column_stack(columns)[np.hypot(*places.T) <= range_max], np.float32)


def _elevations(rays: Array, pose: Pose) -> Array:
    """Degrees above the horizon."""
    return np.asarray(np.degrees(np.arcsin((rays @ pose.rotation[2]).clip(-1, 1))))


def in_bins(places: Array) -> Array:
    """Bearings in units of bins, whole at their middles."""
    return np.asarray((np.arctan2(places[:, 1], places[:, 0]) + math.pi) / BIN_WIDTH)


def _least(bins: Array, values: Array) -> Array:
    """The least value in each bin, or infinity."""
    least, known = np.full(BINS, np.inf), np.isfinite(values)
    np.minimum.at(least, np.rint(bins[known]).astype(int) % BINS, values[known])
    return least


def _nearest(places: Array) -> Array:
    return _least(in_bins(places), np.hypot(*places.T))


def _crossings(starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Where segments cross the edges of bins, so that a bin with no point in it is no gap.

    Gives the segment, the bin and the range, for the bins on both sides of each edge.
    """
    first = in_bins(starts)
    last = first + (in_bins(ends) - first + BINS / 2) % BINS - BINS / 2
    low, high = (np.rint(pick(first, last)).astype(int) for pick in (np.minimum, np.maximum))
    counts = high - low
    segment = np.repeat(np.arange(len(counts)), counts)
    below = low[segment] + np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
    edge = (below + 0.5) * BIN_WIDTH - math.pi
    (x, y), (dx, dy) = starts[segment].T, (ends - starts)[segment].T
    reach = np.abs(x * dy - y * dx) / (np.abs(np.cos(edge) * dy - np.sin(edge) * dx) + 1e-12)
    return np.tile(segment, 2), np.concatenate([below, below + 1]), np.tile(reach, 2)


def _uncertainty(places: Array, pose: Pose, angle_errors: Array) -> Array:
    """How much farther a point is if its ray is too low; the error the other way is smaller."""
    height, reach = pose.position[2], np.hypot(*(places - pose.position[:2]).T)
    raised = np.arctan2(height, reach) - angle_errors
    farther: Array = height / np.tan(np.maximum(raised, 1e-9)) - reach
    farther[~(raised > 0)] = np.inf
    return farther


def clockwise_sectors(scan: Array, count: int) -> Array:
    """The scan in `count` sectors, clockwise from dead ahead. Clear only if all its bins are."""
    per_sector = BINS // count
    ahead_first = np.roll(scan[::-1], per_sector // 2 - (BINS // 2 - 1))
    sectors = ahead_first.reshape(count, per_sector)
    nearest: Array = np.where(np.isnan(sectors), np.inf, sectors).min(axis=1)
    nearest[np.isinf(nearest) & np.isnan(sectors).any(axis=1)] = np.nan
    return nearest
