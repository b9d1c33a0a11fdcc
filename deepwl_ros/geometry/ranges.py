"""A waterline in metres: its points on the water, and the nearest bank on each bearing."""

import math
from dataclasses import dataclass, field

import numpy as np

from deepwl_ros.core.imaging import REFERENCE_DIAGONAL, Array, rescale_points, size_of
from deepwl_ros.core.result import TOLERANCE, Status, Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.tracing import sample
from deepwl_ros.geometry.camera import Camera
from deepwl_ros.geometry.pose import Pose

BINS = 360
BIN_WIDTH = 2 * math.pi / BINS
BEARINGS = BIN_WIDTH * np.arange(BINS) - math.pi  # the middle of each bin, anticlockwise
NEAREST = 0.1  # metres
COVERAGE = 0.9  # of the true ranges, that lie within a point's uncertainty
# A line that slopes is farther off along the bearing than across itself. Chosen on val.
SLANT = 1.6
LARGEST_RELATIVE_ERROR = 0.5  # the range stops where the usual errors would lengthen it this much
PROBES = 48  # along each bearing


@dataclass(frozen=True, eq=False)
class Ranges:
    """By default, nothing is known."""

    range_max: float
    # For each of BEARINGS: metres to the nearest bank, inf for water seen clear, NaN for unknown.
    scan: Array = field(default_factory=lambda: np.full(BINS, np.nan, np.float32))
    # (N, 5) of x, y, z, confidence and range uncertainty.
    points: Array = field(default_factory=lambda: np.empty((0, 5), np.float32))


def _pixel_error(confidences: Array) -> Array:
    """The error, in reference pixels, that a share COVERAGE of such points stay within.

    A confidence is the chance of being within TOLERANCE, and errors fall off exponentially.
    """
    misses = 1 - np.clip(confidences, 0.05, COVERAGE)
    return np.asarray(SLANT * TOLERANCE * math.log(1 - COVERAGE) / np.log(misses))


def _angle_error(pixel_errors: Array | float, camera: Camera, settings: Settings) -> Array:
    per_pixel = math.hypot(*camera.size) / REFERENCE_DIAGONAL / min(camera.focal)
    return np.asarray(np.hypot(pixel_errors * per_pixel, math.radians(settings.attitude_error)))


def longest_range(camera: Camera, height: float, settings: Settings) -> float:
    # Raising a low ray by an angle e takes its range from r to r / (1 - e r / height).
    share = LARGEST_RELATIVE_ERROR / (1 + LARGEST_RELATIVE_ERROR)
    reach = share * height / float(_angle_error(TOLERANCE, camera, settings))
    return max(0.25, math.floor(4 * min(reach, settings.max_range)) / 4)


def measure(
    waterline: Waterline, camera: Camera, pose: Pose, range_max: float, settings: Settings
) -> Ranges:
    if waterline.status is Status.UNUSABLE:
        return Ranges(range_max)
    nearest, points = np.full(BINS, np.inf), [np.empty((0, 5))]
    if lines := waterline.polylines:
        places = pose.on_water(camera.rays(np.concatenate([line.points for line in lines])))
        confidences = np.concatenate([line.confidences for line in lines])
        joined = np.ones(len(places) - 1, bool)
        joined[np.cumsum([len(line.points) for line in lines[:-1]], dtype=int) - 1] = False
        _mark_points(nearest, places)
        _mark_crossings(nearest, places[:-1][joined], places[1:][joined])
        uncertainties = _uncertainty(
            places, pose, _angle_error(_pixel_error(confidences), camera, settings)
        )
        depth = np.full(len(places), -settings.base_height)
        cloud = np.column_stack([places, depth, confidences, uncertainties])
        points.append(cloud[np.hypot(*places.T) <= range_max])

    doubted = np.full(BINS, np.inf)
    _mark_points(doubted, pose.on_water(camera.rays(waterline.doubts)))
    aground, unbroken = _probe(waterline, camera, pose, range_max)
    # An unconfirmed boundary well before the bank may be the real bank.
    vouched = doubted >= np.minimum(0.8 * nearest, range_max)
    # Water out to the limit counts only if it ends at a confirmed line, or is all there is.
    bounded = np.isfinite(nearest) | (waterline.status is Status.OPEN_WATER)
    scan = np.where(vouched & (nearest <= range_max), nearest, np.nan)
    scan[vouched & bounded & unbroken & (nearest > range_max)] = np.inf
    scan = np.where(np.isfinite(aground), np.minimum(aground, nearest), scan).clip(NEAREST)
    return Ranges(range_max, scan.astype(np.float32), np.concatenate(points, dtype=np.float32))


def _in_bins(places: Array) -> Array:
    """Bearings in units of bins, whole at their middles."""
    return np.asarray((np.arctan2(places[:, 1], places[:, 0]) + math.pi) / BIN_WIDTH)


def _mark_points(nearest: Array, places: Array) -> None:
    places = places[np.isfinite(places[:, 0])]
    np.minimum.at(nearest, np.rint(_in_bins(places)).astype(int) % BINS, np.hypot(*places.T))


def _mark_crossings(nearest: Array, starts: Array, ends: Array) -> None:
    """Where segments cross the edges of bins, so that a bin with no point in it is no gap."""
    known = np.isfinite(starts[:, 0] + ends[:, 0])
    starts, ends = starts[known], ends[known]
    first = _in_bins(starts)
    last = first + (_in_bins(ends) - first + BINS / 2) % BINS - BINS / 2
    low, high = (np.rint(pick(first, last)).astype(int) for pick in (np.minimum, np.maximum))
    counts = high - low
    segment = np.repeat(np.arange(len(counts)), counts)
    below = low[segment] + np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
    edge = (below + 0.5) * BIN_WIDTH - math.pi
    (x, y), (dx, dy) = starts[segment].T, (ends - starts)[segment].T
    reach = np.abs(x * dy - y * dx) / (np.abs(np.cos(edge) * dy - np.sin(edge) * dx) + 1e-12)
    for side in (0, 1):
        np.minimum.at(nearest, (below + side) % BINS, reach)


def _uncertainty(places: Array, pose: Pose, angle_errors: Array) -> Array:
    """How much farther a point is if its ray is too low; the error the other way is smaller."""
    height, reach = pose.position[2], np.hypot(*(places - pose.position[:2]).T)
    raised = np.arctan2(height, reach) - angle_errors
    return np.where(raised > 0, height / np.tan(np.maximum(raised, 1e-9)) - reach, np.inf)


def _probe(
    waterline: Waterline, camera: Camera, pose: Pose, range_max: float
) -> tuple[Array, Array]:
    """Look along each bearing in the map of water.

    Gives the range at which it comes into view if that is already on land, and whether it shows
    nothing but water from within half of `range_max` out to all of it.
    """
    aground, unbroken = np.full(BINS, np.inf), np.zeros(BINS, bool)
    if waterline.water is None or waterline.watched is None:
        return aground, unbroken

    def in_frame(places: Array) -> tuple[Array, Array]:
        pixels = camera.pixels(pose.rays_to(places))
        inside = ((pixels >= -0.5) & (pixels <= np.array(camera.size) - 0.5)).all(axis=1)
        return np.where(inside[:, None], pixels, 0), inside

    # Even steps of the angle below the horizon are about even steps in the frame.
    height = pose.position[2]
    reaches = height / np.tan(np.linspace(math.pi / 3, math.atan2(height, range_max), PROBES))
    directions = np.column_stack([np.cos(BEARINGS), np.sin(BEARINGS)])
    outline = (reaches[[PROBES // 2, -1], None, None] * directions).reshape(-1, 2)
    bins = np.flatnonzero(in_frame(outline)[1].reshape(2, BINS).any(axis=0))
    pixels, inside = in_frame((directions[bins, None] * reaches[:, None]).reshape(-1, 2))
    water, watched = (
        sample(values, rescale_points(pixels, camera.size, size_of(values))).reshape(-1, PROBES)
        for values in (waterline.water, waterline.watched)
    )
    seen = inside.reshape(-1, PROBES) & watched
    entry = seen.argmax(axis=1)
    on_land = seen.any(axis=1) & (water[np.arange(len(bins)), entry] <= 0)
    aground[bins[on_land]] = np.minimum(reaches[entry[on_land]], range_max)
    clear_from_entry = (seen & (water > 0)).sum(axis=1) == PROBES - entry
    unbroken[bins] = clear_from_entry & (reaches[entry] <= range_max / 2)
    return aground, unbroken


def clockwise_sectors(scan: Array, count: int) -> Array:
    """The scan in `count` sectors, clockwise from dead ahead. Clear only if all its bins are."""
    per_sector = BINS // count
    ahead_first = np.roll(scan[::-1], per_sector // 2 - (BINS // 2 - 1))
    sectors = ahead_first.reshape(count, per_sector)
    nearest = np.where(np.isnan(sectors), np.inf, sectors).min(axis=1)
    return np.where(np.isinf(nearest) & np.isnan(sectors).any(axis=1), np.nan, nearest)
