"""`Settings` from named parameters, among which may be other nodes' and misspelt ones."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import SequenceMatcher
from itertools import product
from typing import Any

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.core.settings import Settings

NAMES = tuple(setting.name for setting in fields(Settings))
ROS_OWN = re.compile(r"use_sim_time|start_type_description_service|qos_overrides\..*")
SYNONYMS = {
    "camera_height": ("camera_z", "camera_altitude", "mount_height", "mounting_height"),
    "camera_pitch": ("camera_tilt", "camera_angle", "camera_elevation", "camera_depression"),
    "camera_yaw": ("camera_pan", "camera_heading", "camera_azimuth", "camera_bearing"),
    "camera_roll": ("camera_bank", "camera_heel"),
    "base_height": ("base_z",),
}
SHORT_FORMS = {"cam": "camera", "maximum": "max", "minimum": "min"}
UNITS = {"m", "cm", "mm", "metres", "meters", "deg", "degrees", "rad", "radians", "s", "sec", "ms"}
# Words of other nodes that are spelt nearly as ours are.
OTHER_WORDS = {"altitude", "latitude", "weight", "trace", "role"}


@dataclass(frozen=True)
class Parameter:
    name: str
    value: Any
    place: str  # where it is written, for messages
    heading: str = "/**"  # the nodes that it is for

    @property
    def is_shared(self) -> bool:
        return self.heading.endswith("*")


def settings_from(parameters: Iterable[Parameter], warn: Report) -> Settings:
    """The last value of a name wins. A name that was meant for one of ours is an error.

    Any other unknown name may be another node's, so it is only reported.
    """
    given = {each.name: each for each in parameters}
    settings = Settings(**{name: given[name].value for name in NAMES if name in given})
    unknown = [
        each for name, each in given.items() if not (name in NAMES or ROS_OWN.fullmatch(name))
    ]
    for each in unknown:
        if meant := _meant_by(each, settings):
            raise InputError(f"{each.place}: there is no parameter {each.name}; write {meant}")
    if unknown:
        names = ", ".join(each.name for each in unknown)
        warn(f"ignored, as the waterline node has no such parameter: {names}")
    return settings


def _meant_by(parameter: Parameter, settings: Settings) -> str | None:
    """Our name that `parameter` was meant for, unless it may well be another node's."""
    words = _words(parameter.name)
    spellings = [(each, ours) for ours in NAMES for each in (ours, *SYNONYMS.get(ours, ()))]
    for is_match, (spelling, ours) in product((_is_same, _is_misspelt), spellings):
        if is_match(words, spelling.split("_")):
            value = getattr(settings, ours)
            same_type = all(
                isinstance(parameter.value, kind) == isinstance(value, kind) for kind in (str, bool)
            )
            # A gimbal may have a camera_tilt, beside the camera_pitch that the user gave us.
            settled = spelling != ours and value != getattr(Settings, ours)
            return None if parameter.is_shared and (settled or not same_type) else ours
    return None


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = [SHORT_FORMS.get(word, word) for word in re.findall(r"[a-z0-9]+", spaced)]
    return words[:-1] if words and words[-1] in UNITS else words


def _is_same(words: list[str], ours: list[str]) -> bool:
    return "".join(words) == "".join(ours)


def _is_misspelt(words: list[str], ours: list[str]) -> bool:
    """Word by word, so that base_frame_id is not base_frame, nor min_range max_range."""
    if len(words) == 1 and abs(len(words[0]) - len("".join(ours))) < 2:
        ours = ["".join(ours)]
    return (
        len(words) == len(ours)
        and OTHER_WORDS.isdisjoint(words)
        and all(
            sorted(word) == sorted(our) or SequenceMatcher(None, word, our).ratio() >= 0.75
            for word, our in zip(words, ours, strict=True)
        )
    )
