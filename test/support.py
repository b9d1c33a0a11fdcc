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
from scenes import info_fields, quaternion

from deepwl_ros.io.typestore import typestore
from deepwl_ros.tools.scenes.river import draw_river

ROOT = Path(__file__).parent.parent
# Labelled frames are not part of the project. Tests use them where they are found.
DATA = Path(os.environ.get("DEEPWL_DATA", ROOT.parent / "shared" / "data"))


@cache
def river(size=(640, 480), seed=0):
    image, water = draw_river(size, seed)
    image.flags.writeable = False
    return image, water


def noisy(image, seed, level=3):
    """As a live sensor sees a scene that stands still."""
    noise = np.random.default_rng(seed).integers(-level, level + 1, image.shape, np.int16)
    return (image + noise).clip(0, 255).astype(np.uint8)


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


def write_bag(path, storage, topics, compression=None, first=0):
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
    if compression:
        writer.set_compression(compression, rosbag2.CompressionFormat.ZSTD)
    serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
    with writer:
        for topic, contents in topics.items():
            messages = [message(content, index) for index, content in enumerate(contents, first)]
            kind = messages[0].__msgtype__
            connection = writer.add_connection(topic, kind, typestore=store)
            for index, each in enumerate(messages, first):
                writer.write(connection, (index + 1) * 300_000_000, serialize(each, kind))
    return path


def write_trip(path, count, optical=None, bad=(), results=None):
    """A drawn river at 10 Hz, with CameraInfo and a rocking IMU whose samples fall between frames.

    `optical` is the camera's rotation for /tf_static, and `results` are serialised by their stamps.
    """
    store, connections = typestore(), {}

    def make(kind, *values, **fields):
        return store.types[kind.replace("/", "/msg/")](*values, **fields)

    def header(stamp, frame_id):
        return make(
            "std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp, 10**9)), frame_id
        )

    def write(topic, time, message, kind=None):
        kind = kind or message.__msgtype__
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, kind, typestore=store)
        data = message if isinstance(message, bytes) else store.serialize_cdr(message, kind)
        writer.write(connections[topic], time, data)

    def link(parent, child, height, rotation):
        transform = make(
            "geometry_msgs/Transform",
            make("geometry_msgs/Vector3", 0, 0, height),
            make("geometry_msgs/Quaternion", **rotation),
        )
        return make("geometry_msgs/TransformStamped", header(0, parent), child, transform)

    with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        if optical:
            links = [
                link("base_link", "mast", 0.6, quaternion()),
                link("mast", "bow", 0.4, optical),
                link("mast", "imu", 0, quaternion()),
            ]
            write("/tf_static", 99 * 10**9, make("tf2_msgs/TFMessage", links))
        for index in range(-1, count):
            stamp = 100 * 10**9 + index * 10**8
            if index >= 0:
                data = b"junk" if index in bad else png(draw_river((640, 480), 0, index / 10)[0])
                roi = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
                calibration = make(
                    "sensor_msgs/CameraInfo",
                    header(stamp, "bow"),
                    roi=roi,
                    **info_fields(size=(640, 480)),
                )
                write(
                    "/cam/image/compressed",
                    stamp,
                    make(
                        "sensor_msgs/CompressedImage",
                        header(stamp, "bow"),
                        "png",
                        np.frombuffer(data, np.uint8),
                    ),
                )
                write("/cam/camera_info", stamp, calibration)
            still = (make("geometry_msgs/Vector3", 0, 0, 0), np.zeros(9))
            attitude = make("geometry_msgs/Quaternion", **quaternion(index % 3, 1 + index % 2))
            later = stamp + 3 * 10**7
            write(
                "/imu/data",
                later,
                make(
                    "sensor_msgs/Imu", header(later, "imu"), attitude, np.zeros(9), *still, *still
                ),
            )
            if stamp in (results or {}):
                write("/waterline/polyline", later, results[stamp], "deepwl_ros_msgs/msg/Waterline")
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
