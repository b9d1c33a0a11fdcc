"""What a recording holds beside its frames, and what the report must do without."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.available import with_what_is_there
from deepwl_ros.io.navigation import Navigation, NavigationOptions, open_quietly, read_navigation
from deepwl_ros.io.readers.reader import is_bag
from deepwl_ros.io.readers.topics import CAMERA_INFO, IMU


@dataclass(frozen=True)
class Inventory:
    settings: Settings = field(default_factory=Settings)  # those that the recording allows
    navigation: Navigation = field(default_factory=Navigation)
    lacks: list[str] = field(default_factory=list)


def take_inventory(
    data: Path, settings: Settings, options: NavigationOptions, detects: bool
) -> Inventory:
    """`detects` is false where the lines come from a file or from the boat."""
    bag = open_quietly(data) if is_bag(data) else None
    if options.gps_topic and not bag:
        raise InputError(f"{data} is not a bag, so it has no topic {options.gps_topic}")
    kinds, name, lacks = set(bag.topics.values() if bag else ()), Path(data.resolve().name), []
    if not detects:
        lacks.append("no metres: --recorded and --detections give only the lines")
        settings = replace(settings, mounting="parameters", camera_height=0.0)
    elif not settings.wants_metres:
        lacks.append("no metres: the camera's mounting is not given; add --params-file")
        if bag and CAMERA_INFO not in kinds and not settings.states_calibration:
            lacks.append(f"{name} has no CameraInfo, so metres also need --calibration-file")
    warning = ". If the boat had none either, the node was blind" if bag else ""
    settings = with_what_is_there(settings, name, kinds, lambda lack: lacks.append(lack + warning))
    if not bag:
        return Inventory(settings, lacks=lacks)

    if detects and IMU not in kinds and not settings.wants_metres:
        lacks.append(f"{name} has no IMU, so metres would take the boat as level")
    navigation = read_navigation(bag, options, settings.base_frame)
    if not navigation.track:
        lacks.append(f"no map: {navigation.why_no_track}")
    elif not navigation.heading:
        lacks.append(f"no shoreline on the map: {navigation.why_no_heading}")
    return Inventory(settings, navigation, lacks + navigation.notes)
