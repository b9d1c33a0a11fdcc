"""Message types by name, and the choice of a bag's topics."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.io.video.messages import FFMPEG, FOXGLOVE

RAW = "sensor_msgs/msg/Image"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
CAMERAS = (RAW, COMPRESSED, FFMPEG, FOXGLOVE)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
IMU = "sensor_msgs/msg/Imu"
GPS = "sensor_msgs/msg/NavSatFix"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
WATERLINE = "deepwl_ros_msgs/msg/Waterline"

# image_transport adds these to a topic's name. The best comes first.
TRANSPORTS = ("", "/compressed", "/ffmpeg", "/foxglove")

Topics = Mapping[str, str]  # each topic's type


@dataclass(frozen=True)
class TopicSelection:
    """What to read from a bag. A topic that is not named must be the only one of its type."""

    camera: str | None = None
    calibration: bool = False  # CameraInfo and static transforms
    attitude: bool = False
    imu: str | None = None
    optional: bool = False  # whether to go on with no IMU, rather than refuse, if there are several
    results: bool = False  # what the node published on the boat
    waterline: str | None = None


def base_topic(image_topic: str) -> str:
    base, slash, last = image_topic.rpartition("/")
    return base if slash + last in TRANSPORTS else image_topic


def info_topic(image_topic: str) -> str:
    """image_transport's rule: camera_info is beside the image."""
    return "/".join([*base_topic(image_topic).split("/")[:-1], "camera_info"])


def choose_topic(
    topics: Topics, kinds: tuple[str, ...], wanted: str | None, option: str, bag: Path
) -> str | None:
    """The topic of one of `kinds` that the user named, or else the only one, if there is one."""
    names = sorted(name for name, kind in topics.items() if kind in kinds)
    noun = kinds[0].rpartition("/")[2]
    if wanted is None:
        if len(names) > 1:
            raise InputError(
                f"{bag} has several {noun} topics; give {option} one of {', '.join(names)}"
            )
        return names[0] if names else None
    for transport in TRANSPORTS:
        for name in names:
            if name.strip("/") == wanted.strip("/") + transport:
                return name
    others = f"give {option} one of {', '.join(names)}" if names else "it has none of that type"
    raise InputError(f"{bag} has no {noun} topic {wanted}; {others}")


def choose_camera(topics: Topics, wanted: str | None, bag: Path) -> str:
    """Pictures are taken before video, which is often a poorer copy of them."""
    has_pictures = not {RAW, COMPRESSED}.isdisjoint(topics.values())
    kinds = (RAW, COMPRESSED) if has_pictures and not wanted else CAMERAS
    if camera := choose_topic(topics, kinds, wanted, "--topic", bag):
        return camera
    raise InputError(f"{bag} has no Image, CompressedImage or video message; record a camera topic")


def choose_imu(topics: Topics, wanted: str | None, bag: Path) -> str | None:
    # By REP 145, data_raw has no orientation.
    filtered = {name: kind for name, kind in topics.items() if not name.endswith("_raw")}
    return choose_topic(topics if wanted else filtered, (IMU,), wanted, "--imu-topic", bag)
