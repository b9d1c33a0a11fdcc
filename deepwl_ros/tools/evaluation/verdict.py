"""How a trip went, in plain words."""

import math
from dataclasses import dataclass

from deepwl_ros.io.readers.frame import STILLS_PER_SECOND
from deepwl_ros.tools.evaluation.assessment import Figures
from deepwl_ros.tools.evaluation.near_banks import NEAR, VERY_NEAR
from deepwl_ros.tools.evaluation.sight import Nearest
from deepwl_ros.tools.evaluation.trip import Trip

MOST_NAMED = 3  # causes in one sentence
AHEAD = 5  # degrees


@dataclass(frozen=True)
class Verdict:
    headline: str
    points: list[str]
    is_clean: bool  # the boat got scans all the time, and no sensor was at fault


@dataclass(frozen=True)
class Clock:
    """Words for time. A folder has none, so it counts pictures."""

    is_stills: bool

    def length(self, seconds: float) -> str:
        if self.is_stills:
            count = round(seconds * STILLS_PER_SECOND)
            return f"{count} picture{'s' * (count != 1)}"
        if seconds < 59.5:
            return f"{seconds:.2g} s"
        return "{} min {} s".format(*divmod(round(seconds), 60))

    def moment(self, seconds: float) -> str:
        if self.is_stills:
            return f"picture {round(seconds * STILLS_PER_SECOND) + 1}"
        return "{}:{:02}".format(*divmod(int(seconds), 60))

    @property
    def whole(self) -> str:
        return "the pictures" if self.is_stills else "the time"


def percent(fraction: float) -> str:
    """0% means none and 100% means all."""
    if 0 < fraction < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < fraction < 1 - 1e-6 else f"{fraction:.0%}"


def place_of(nearest: Nearest) -> str:
    side = "left" if nearest.bearing > 0 else "right"
    degrees = abs(nearest.bearing)
    direction = "straight ahead" if degrees < AHEAD else f"{degrees:.0f} degrees to the {side}"
    return f"{nearest.metres:.1f} m{' or less' * nearest.may_be_nearer}, {direction}"


def verdict_of(trip: Trip, figures: Figures, clock: Clock) -> Verdict:
    points = [
        _why_blind(trip, clock),
        _width(trip, figures, clock),
        _closest(trip, clock),
        _sensors(trip, clock),
        _against_labels(figures),
    ]
    is_clean = trip.has_metres and not (figures["blind"] or figures["sensor_fault"])
    return Verdict(_headline(trip, figures["blind"], clock), list(filter(None, points)), is_clean)


def _headline(trip: Trip, blind: float, clock: Clock) -> str:
    whole = clock.length(trip.length)
    if blind:
        lost = clock.length(blind * trip.length)
        return f"The boat was blind for {percent(blind)} of {clock.whole} ({lost} of {whole})."
    seen = "The boat saw the way ahead" if trip.has_metres else "The view was usable"
    return f"{seen} {'in every picture' if clock.is_stills else 'all the time'} ({whole})."


def _listed(causes: list[tuple[str, float]], clock: Clock) -> str:
    named = [f"{cause} ({clock.length(seconds)})" for cause, seconds in causes[:MOST_NAMED]]
    return "; ".join(named + [f"and {len(causes) - MOST_NAMED} more"] * (len(causes) > MOST_NAMED))


def _why_blind(trip: Trip, clock: Clock) -> str:
    causes = [(each.trouble.cause, each.blind) for each in trip.spells() if each.blind]
    return f"Why: {_listed(causes, clock)}." if causes else ""


def _width(trip: Trip, figures: Figures, clock: Clock) -> str:
    text = f"On average, {percent(figures['line_width'])} of the view's width had a waterline."
    if open_water := trip.mean(trip.steps["is_open_water"]):
        text += f" It was open water, which needs none, for {percent(open_water)} of {clock.whole}."
    return text


def _closest(trip: Trip, clock: Clock) -> str:
    if not trip.closest:
        cause = "the boat got no scan" if trip.has_metres else "there are no metres"
        return f"The closest approach is not known, because {cause}."
    time, nearest = trip.closest
    if math.isinf(nearest.metres):
        return f"Nothing was seen within the longest range, which is {nearest.range_max:g} m."
    when = "" if clock.is_stills else f", at {clock.moment(time - trip.start)}"
    return f"The closest approach in view was {place_of(nearest)}{when}."


def _sensors(trip: Trip, clock: Clock) -> str:
    faults = [
        (each.trouble.cause, each.length) for each in trip.spells() if each.trouble.is_sensors
    ]
    if faults:
        return f"Sensor faults: {_listed(faults, clock)}."
    if trip.has_metres:
        return "No sensor fault was found."
    return "No camera fault was found. The calibration and the IMU are checked only with metres."


def _against_labels(figures: Figures) -> str:
    found = [
        f"{percent(figures[name])} of {what}"
        for name, what in (
            ("near_seen", f"the bank within {NEAR:g} m was seen"),
            ("phantom", f"the open water got a false range under {VERY_NEAR:g} m"),
        )
        if not math.isnan(figures[name])
    ]
    return f"In the labelled frames, {', and '.join(found)}." if found else ""
