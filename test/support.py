"""What several tests make: frames, sites, videos, bags, and runs of the real command."""

import os
import pickle
import subprocess
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import onnx
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from deepwl_ros.sources.river import draw_river

ROOT = Path(__file__).parent.parent
# Labelled frames are not part of the project. Tests use them where they are found.
DATA = Path(os.environ.get("DEEPWL_DATA", ROOT.parent / "shared" / "data"))


@cache
def river(size=(640, 480), seed=0):
    image, water = draw_river(size, seed)
    image.flags.writeable = False
    return image, water


def camera_frames():
    real = sorted(DATA.glob("val/*/images/*.jpg"))[::25]
    return [cv2.imread(str(path)) for path in real] + [river()[0], river((1440, 1080))[0]]


def points_of(waterline):
    return [line.points for line in waterline.polylines]


def write_site(folder, seeds, size=(320, 240)):
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for seed in seeds:
        image, water = river(size, seed)
        cv2.imwrite(str(folder / "images" / f"{seed}.png"), image)
        cv2.imwrite(str(folder / "masks" / f"{seed}.png"), water.astype(np.uint8) * 255)
    return folder


def write_video(path, milliseconds):
    """Frame i is flat grey 20 * i. The container claims 1000 frames a second."""
    with av.open(str(path.resolve()), "w") as container:
        stream = container.add_stream("libx264", rate=1000, width=320, height=240)
        for index, stamp in enumerate(milliseconds):
            frame = av.VideoFrame.from_ndarray(
                np.full((240, 320, 3), 20 * index, np.uint8), "bgr24"
            )
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_bag(path, storage, topics):
    """Each topic lists BGR images, compressed bytes or text. Frame i is stamped 100 + i s."""
    ros1 = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)

    def message(content, index):
        stamp = store.types["builtin_interfaces/msg/Time"](100 + index, 5000)
        header = store.types["std_msgs/msg/Header"](*[index] * ros1, stamp, "bow")
        if isinstance(content, str):
            return store.types["std_msgs/msg/String"](content)
        if isinstance(content, bytes):
            return store.types["sensor_msgs/msg/CompressedImage"](
                header, "png", np.frombuffer(content, np.uint8)
            )
        height, width = content.shape[:2]
        return store.types["sensor_msgs/msg/Image"](
            header, height, width, "bgr8", 0, 3 * width, content.ravel()
        )

    writer = (
        rosbag1.Writer(path)
        if ros1
        else rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    )
    serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
    with writer:
        for topic, contents in topics.items():
            messages = [message(content, index) for index, content in enumerate(contents)]
            kind = messages[0].__msgtype__
            connection = writer.add_connection(topic, kind, typestore=store)
            for index, each in enumerate(messages):
                writer.write(connection, (index + 1) * 300_000_000, serialize(each, kind))
    return path


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


def with_metadata(source, target, metadata):
    model = onnx.load(source)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, target)
    return target


def deepwl(*arguments):
    """The standard output of a command that must succeed."""
    run = subprocess.run(["deepwl", *map(str, arguments)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def refusal(*command):
    """The one line with which a command must fail."""
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120)
    assert run.returncode == 1, run.stderr
    (line,) = run.stderr.splitlines()
    return line


def by_cv_bridge(messages):
    """The BGR pixels that Debian's cv_bridge finds in each Image."""
    names = ("height", "width", "encoding", "is_bigendian", "step")
    fields = [
        {"data": bytes(each.data)} | {name: getattr(each, name) for name in names}
        for each in messages
    ]
    command = ["/usr/bin/python3", "-I", ROOT / "test" / "cv_bridge_reference.py"]
    decoded = pickle.loads(subprocess.check_output(command, input=pickle.dumps(fields), env={}))
    return [
        np.frombuffer(data, np.uint8).reshape(each.height, each.width, 3)
        for data, each in zip(decoded, messages, strict=True)
    ]
