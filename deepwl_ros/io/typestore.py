"""The message types that bags are read and written with, with no ROS installed."""

from functools import cache
from pathlib import Path

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

DEFINITIONS = Path(__file__).parent.parent / "msg"


@cache
def typestore() -> Typestore:
    # None of the types that we use has changed since Humble.
    store = get_typestore(Stores.ROS2_HUMBLE)
    for path in sorted(DEFINITIONS.glob("*.msg")):
        store.register(get_types_from_msg(path.read_text(), f"deepwl_ros_msgs/msg/{path.stem}"))
    return store
