"""From a survey to settings, each with the reason for its value."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from deepwl_ros.core.settings import Settings
from deepwl_ros.geometry.attitude import up_vectors
from deepwl_ros.geometry.pose import UP, camera_rotation
from deepwl_ros.tools.setup.estimates import CannotTell, MountingEstimate
from deepwl_ros.tools.setup.far_line import align_with_line
from deepwl_ros.tools.setup.hull import as_polygons
from deepwl_ros.tools.setup.imu_alignment import align_with_imu
from deepwl_ros.tools.setup.survey import Survey

LEAST_ATTITUDE_ERROR = 0.3  # degrees, for the slow errors that a short recording cannot show


@dataclass
class Findings:
    values: dict[str, Any] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    open_questions: list[str] = field(default_factory=list)  # each says what to drive or measure

    def add(self, name: str, value: Any, reason: str) -> None:
        self.values[name], self.reasons[name] = value, reason

    @property
    def has_mounting(self) -> bool:
        return "camera_pitch" in self.values


def conclude(survey: Survey, given: Settings, bank_distance: float | None) -> Findings:
    findings = Findings()
    try:
        _add_mounting(findings, _mounting(survey, given, bank_distance), survey, given)
    except CannotTell as reason:
        findings.open_questions.append(f"Cannot tell the camera's pitch and roll: {reason}.")
    if survey.hull.has_turned:
        polygons = as_polygons(np.rot90(survey.hull.mask(), -survey.turns))
        seen = "What stayed still while the view moved." if polygons else "No hull was in view."
        findings.add("ignore_polygons", polygons or given.ignore_polygons, seen)
    elif not (given.ignore_polygons or given.ignore_mask):
        findings.open_questions.append(
            "Cannot tell the hull from the bank, because the boat hardly turned; "
            "drive a circle with the bank in view."
        )
    return findings


def _mounting(survey: Survey, given: Settings, bank_distance: float | None) -> MountingEstimate:
    """Of the camera as it sends its frames."""
    if not survey.camera:
        raise CannotTell(survey.camera_fault)
    if survey.has_imu and not len(survey.attitudes):
        raise CannotTell("the IMU gives no orientation; record the output of imu_filter_madgwick")
    turned = 90 * survey.turns
    upright = replace(given, camera_roll=math.remainder(given.camera_roll + turned, 360))
    if survey.has_imu and not bank_distance:
        found = align_with_imu(survey.flows, survey.attitudes, upright)
    elif bank_distance or survey.hull.has_turned:
        # What the IMU calls level is level for the node, so the boat's own trim is taken out.
        boats_up = up_vectors(survey.attitudes[:, 1:]).mean(axis=0) if survey.has_imu else UP
        trim = (UP - boats_up) @ camera_rotation(upright)
        planes = [plane + trim for plane in survey.line_planes]
        found = align_with_line(planes, given.camera_height, bank_distance)
    else:
        raise CannotTell(
            "with no IMU and no turn, a near bank looks like a far one; drive a circle on open "
            "water, or face a straight bank and give its distance as --bank-distance"
        )
    roll = math.remainder(found.roll.value - turned, 360)
    return replace(found, roll=replace(found.roll, value=roll))


def _add_mounting(
    findings: Findings, found: MountingEstimate, survey: Survey, given: Settings
) -> None:
    findings.add("camera_height", given.camera_height, "As you measured it.")
    for name, angle in (("camera_pitch", found.pitch), ("camera_roll", found.roll)):
        reason = f"Within {angle.uncertainty:.2f} degrees, from {found.method}."
        findings.add(name, round(angle.value, 2), reason)
    if found.delay:
        reason = f"Within {1000 * found.delay.uncertainty:.0f} ms."
        findings.add("camera_delay", round(float(found.delay.value), 3), reason)
    elif survey.has_imu:
        findings.open_questions.append(
            "Cannot tell the camera's delay; rock the boat while it turns, with the bank in view."
        )
    if survey.has_imu:
        findings.add("attitude", "imu", "The recording has an IMU.")
    else:
        findings.add("attitude", "level", "The recording has no IMU. One gives longer ranges.")
    error = math.hypot(found.wobble, found.pitch.uncertainty)
    least = LEAST_ATTITUDE_ERROR if found.delay else Settings.attitude_error
    reason = f"The view wobbled by {found.wobble:.2f} degrees. Raise this for rougher water."
    findings.add("attitude_error", round(max(least, error), 2), reason)
