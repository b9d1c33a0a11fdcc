"""Message types by name, and the choice of a bag's topics."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from deepwl_ros.core.errors import InputError

RAW = "sensor_msgs/msg/Image"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
IMU = "sensor_msgs/msg/Imu"
GPS = "sensor_msgs/msg/NavSatFix"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
WATERLINE = "deepwl_ros_msgs/msg/Waterline"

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


def info_topic(image_topic: str) -> str:
    """image_transport's rule: camera_info is beside the image."""
    return "/".join([*image_topic.removesuffix("/compressed").split("/")[:-1], "camera_info"])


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
    for form in (wanted.strip("/"), wanted.strip("/") + "/compressed"):
        for name in names:
            if name.strip("/") == form:
                return name
    others = f"give {option} one of {', '.join(names)}" if names else "it has none of that type"
    raise InputError(f"{bag} has no {noun} topic {wanted}; {others}")


def choose_imu(topics: Topics, wanted: str | None, bag: Path) -> str | None:
    # By REP 145, data_raw has no orientation.
    filtered = {name: kind for name, kind in topics.items() if not name.endswith("_raw")}
    return choose_topic(topics if wanted else filtered, (IMU,), wanted, "--imu-topic", bag)
