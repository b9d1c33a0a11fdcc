"""The one source of the ROS parameters, the CLI options and their descriptions."""

import os
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from deepwl_ros.core.errors import InputError

SMALLEST_FRAME = (160, 120)
LONGEST_SIDE = 8192
MOST_PIXELS = 8192 * 4320
SMALLEST_OBSERVING_FIELD = 24
NARROWEST_VIEW = 3.2  # degrees; a smaller number is in radians

_ACCEPTED: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (Real, "a whole number"),
    float: (Real, "a number"),
    str: ((str, os.PathLike), "text"),
}


def _setting(default: Any, description: str, group: str = "detector", **limits: Any) -> Any:
    return field(default=default, metadata={"description": description, "group": group, **limits})


def _metres(default: Any, description: str, **limits: Any) -> Any:
    return _setting(default, description, "metres", **limits)


@dataclass(frozen=True)
class Settings:
    """Lengths are pixels of a 1440x1080 frame, and scale with the real frame's diagonal."""

    search: str = _setting(
        "guided",
        "guided slides WLpeepholes along the scout's line; exhaustive is the paper's Algorithm 1.",
        choices=("guided", "exhaustive"),
    )
    sample_interval: int = _setting(1, "The paper's f: use every f-th frame.", range=(1, 10_000))
    observing_field: int = _setting(
        0,
        "The paper's r: the side of a WLpeephole, 24 or more, in pixels of a 1440x1080 frame. "
        "0 takes the model's own.",
        range=(0, 480),
    )
    recognizing_field: int = _setting(
        0,
        "The paper's s: the side of a WLpeephole's centre. s/r must be the ratio that the model "
        "was trained for. 0 follows from r.",
        range=(0, 480),
    )
    stride: int = _setting(
        0,
        "The paper's h: the step between WLpeepholes, from r/16 up; at most s in the guided "
        "search. 0 takes the model's own fraction of r.",
        range=(0, 480),
    )
    min_confidence: float = _setting(
        0.0, "Points less sure than this are dropped. 0 takes the model's own.", range=(0.0, 1.0)
    )
    refine: bool = _setting(
        True, "Whether WLdetectNet corrects and checks the scout's line in the guided search."
    )
    track: bool = _setting(
        True,
        "Whether the guided search steadies the line from frame to frame of a camera or video.",
    )
    scout_model: str = _setting("", "An exported scout. Empty takes the shipped one.")
    detect_model: str = _setting(
        "", "An exported WLdetectNet. Empty takes the shipped one for the search."
    )
    ignore_mask: str = _setting(
        "", "A picture shaped like the frame, white where the boat itself is: no line goes there."
    )
    ignore_polygons: str = _setting(
        "",
        "The same as polygons, in fractions of the frame's width and height: "
        "'0.3,1 0.5,0.8 0.7,1'. A semicolon starts another.",
    )
    threads: int = _setting(2, "CPU threads for the networks.", range=(1, 64))
    provider: str = _setting(
        "cpu",
        "Where ONNX Runtime runs the networks. One that is missing is an error.",
        choices=("cpu", "cuda", "tensorrt"),
    )

    freeze_timeout: float = _setting(
        0.5,
        "Seconds of repeated pictures after which the camera counts as frozen. 0 never does.",
        "stream",
        range=(0.0, 3600.0),
    )
    show_peepholes: bool = _setting(
        False, "Whether the debug image and overlays show the WLpeepholes, as boxes.", "overlay"
    )
    autostart: bool = _setting(
        True, "Whether the node configures and activates itself as it starts.", "node"
    )

    calibration_file: str = _metres(
        "",
        "The ost.yaml or calibrationdata.tar.gz of camera_calibration, in place of CameraInfo.",
    )
    field_of_view: float = _metres(
        0.0,
        "Degrees from the frame's left edge to its right, for a camera with no calibration. "
        "0 takes CameraInfo.",
        range=(0.0, 150.0),
    )
    mounting: str = _metres(
        "parameters",
        "Where the camera's place on the boat comes from: the camera_ settings, or TF.",
        choices=("parameters", "tf"),
    )
    camera_height: float = _metres(
        0.0, "Metres above the water. 0 is unknown, which gives no metres.", range=(0.0, 100.0)
    )
    camera_x: float = _metres(0.0, "Metres ahead of base_frame.", range=(-100.0, 100.0))
    camera_y: float = _metres(0.0, "Metres left of base_frame.", range=(-100.0, 100.0))
    camera_roll: float = _metres(0.0, "Degrees, right side down.", range=(-180.0, 180.0))
    camera_pitch: float = _metres(0.0, "Degrees down from level.", range=(-90.0, 90.0))
    camera_yaw: float = _metres(0.0, "Degrees left of ahead.", range=(-360.0, 360.0))
    base_frame: str = _metres("base_link", "The boat's frame, which metres are given in.")
    base_height: float = _metres(
        0.0, "Metres of base_frame's origin above the water.", range=(-100.0, 100.0)
    )
    level_frame: str = _metres(
        "",
        "A frame like base_frame that never rolls or pitches, to label the metres with. "
        "Set it if TF tilts base_frame. Empty takes base_frame.",
    )
    boat_width: float = _metres(
        1.0, "Metres. Clearance ahead is measured in a corridor this wide.", range=(0.1, 50.0)
    )
    attitude: str = _metres(
        "imu",
        "Where the boat's roll and pitch come from. level takes them as zero.",
        choices=("imu", "level"),
    )
    attitude_error: float = _metres(
        0.5, "Degrees that the attitude stays within, nine times in ten.", range=(0.0, 20.0)
    )
    camera_delay: float = _metres(
        0.0,
        "Seconds by which the frames' stamps are later than their exposure, on the IMU's clock.",
        range=(-1.0, 1.0),
    )
    max_range: float = _metres(
        50.0, "Metres. The range stops sooner if its error demands it.", range=(1.0, 600.0)
    )

    @property
    def wants_metres(self) -> bool:
        return self.mounting == "tf" or self.camera_height > 0

    @property
    def calibration_path(self) -> str:
        """A driver's camera_info_url names the same file as a URL."""
        return self.calibration_file.removeprefix("file://")

    @property
    def states_calibration(self) -> bool:
        return bool(self.calibration_file or self.field_of_view)

    @property
    def wants_camera_info(self) -> bool:
        return self.wants_metres and not self.states_calibration

    @property
    def wants_imu(self) -> bool:
        return self.wants_metres and self.attitude == "imu"

    @property
    def metres_frame(self) -> str:
        return self.level_frame.strip() or self.base_frame

    def of_group(self, group: str) -> dict[str, Any]:
        names = (each.name for each in fields(self) if each.metadata["group"] == group)
        return {name: getattr(self, name) for name in names}

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            kind: type = type(setting.default)
            accepted, wanted = _ACCEPTED[kind]
            fits = isinstance(value, accepted) and isinstance(value, bool) == (kind is bool)
            if not fits or (kind is int and value % 1 != 0):
                raise InputError(f"{name} is {value!r}; it must be {wanted}")
            object.__setattr__(self, name, kind(value))
            choices, span = setting.metadata.get("choices"), setting.metadata.get("range")
            if choices and value not in choices:
                raise InputError(f"{name} is {value!r}; it must be {' or '.join(choices)}")
            if span and not span[0] <= value <= span[1]:
                raise InputError(f"{name} is {value}; it must be from {span[0]} to {span[1]}")
        if 0 < self.observing_field < SMALLEST_OBSERVING_FIELD:
            raise InputError(
                f"observing_field is {self.observing_field}; it must be "
                f"{SMALLEST_OBSERVING_FIELD} or more, or 0 for the model's own"
            )
        if 0 < self.field_of_view < NARROWEST_VIEW:
            raise InputError(f"field_of_view is {self.field_of_view}; give it in degrees")
        if self.field_of_view and self.calibration_file:
            raise InputError("calibration_file and field_of_view are both set; keep the file")
        if not self.base_frame.strip():
            raise InputError("base_frame is empty; it must be the name of the boat's frame")
