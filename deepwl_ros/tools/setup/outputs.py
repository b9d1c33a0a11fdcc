"""The parameter file that set-up writes, and the picture to check it by."""

import json
import textwrap
from dataclasses import asdict, replace

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.ignore import IgnoreMask
from deepwl_ros.geometry.attitude import up_vectors
from deepwl_ros.geometry.pose import UP, Pose
from deepwl_ros.geometry.ranges import longest_range
from deepwl_ros.geometry.upright import turned_image, turned_pose
from deepwl_ros.geometry.viewpoint import Viewpoint
from deepwl_ros.io.writers.guides import draw_guides, shade_hull
from deepwl_ros.io.writers.overlay import draw_overlay
from deepwl_ros.tools.setup.findings import Findings
from deepwl_ros.tools.setup.survey import Survey, View

NO_METRES = "camera_height is left out, so the node gives no metres rather than wrong ones."


def parameter_file(findings: Findings, given: Settings) -> str:
    """What was found, and after it the other settings that were given."""
    defaults, left_out = asdict(Settings()), {*findings.values, "camera_height"}
    kept = {name: value for name, value in asdict(given).items() if value != defaults[name]}
    notes = [*findings.open_questions, *[NO_METRES] * (not findings.has_mounting)]
    lines = ["# Written by `deepwl setup`. Launch with params_file:=THIS_FILE."]
    lines += [*(_comment(note, "") for note in notes), "/**:", "  ros__parameters:"]
    for name, value in findings.values.items():
        lines += [_comment(findings.reasons[name], "    "), _entry(name, value)]
    if others := [_entry(name, value) for name, value in kept.items() if name not in left_out]:
        lines += ["    # As you gave them.", *others]
    return "\n".join(lines) + "\n"


def _comment(text: str, indent: str) -> str:
    return textwrap.indent(textwrap.fill(text, 94), f"{indent}# ")


def _entry(name: str, value: object) -> str:
    return f"    {name}: {json.dumps(value, ensure_ascii=False)}"


def check_picture(survey: Survey, view: View, findings: Findings, given: Settings) -> Array:
    """That view with its line, the hull mask, the horizon and rings of range."""
    settings = replace(given, **findings.values)
    image = turned_image(view.as_sent.full(), survey.turns)
    waterline = Detector(settings).detect(image, mask_turns=survey.turns)
    picture = draw_overlay(image, replace(waterline, peepholes=np.empty((0, 4))))
    shade_hull(picture, IgnoreMask(settings).turned(survey.turns).unmasked)
    if findings.has_mounting and survey.camera:
        up, attitudes = UP, survey.attitudes
        if settings.wants_imu:
            nearest = np.abs(attitudes[:, 0] - view.time + settings.camera_delay).argmin()
            (up,) = up_vectors(attitudes[[nearest], 1:])
        pose = turned_pose(Pose.from_settings(settings), survey.turns).tilted(up)
        range_max = longest_range(survey.camera, settings.camera_height, settings)
        draw_guides(picture, Viewpoint(survey.camera, pose, range_max))
    return picture
