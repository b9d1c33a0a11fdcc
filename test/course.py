"""A boat that goes round a pond of known shape, as a bag. Its sensors err as real ones do."""

import cv2
import numpy as np
from rosbags import rosbag2
from scenes import info, info_fields, project, quaternion, rotation
from support import noisy, river

from deepwl_ros.io.typestore import typestore

SIZE, HEIGHT, PITCH = (480, 360), 1.0, 4.0
MOUNTING = ["--camera-height", HEIGHT, "--camera-pitch", PITCH]
LAP = 36.0  # seconds
START = 1_700_000_000
# Degrees, and by WGS 84 the metres in a degree of each there.
ORIGIN, DEGREE = np.array([10.0, 60.0]), np.array([55_800.0, 111_412.3])
ANTENNA = (-1.5, 0.5)
CAMERA, INFO, IMU, GPS = "/cam/image/compressed", "/cam/camera_info", "/imu/data", "/gps/fix"

_around = np.linspace(0, 2 * np.pi, 4000)
_bays = 1 + 0.06 * np.sin(3 * _around) + 0.03 * np.cos(7 * _around)
SHORE = np.column_stack([21 * np.cos(_around), 13 * np.sin(_around)]) * _bays[:, None]


def boat_at(time):
    """Its place, and its degrees of roll, pitch and yaw. A wind from the north sets it sideways."""
    angle = 2 * np.pi * time / LAP
    course = np.arctan2(7.5 * np.cos(angle), -15 * np.sin(angle))
    angles = 2 * np.sin(2.1 * time), np.sin(3.3 * time), np.degrees(course) + 3 * np.cos(course)
    return np.array([15 * np.cos(angle), 7.5 * np.sin(angle)]), angles


def off_shore(places):
    """Metres from each place to the true shore."""
    return np.linalg.norm(np.asarray(places)[:, None] - SHORE, axis=2).min(axis=1)


def shore_from_boat(time):
    place, (_, _, yaw) = boat_at(time)
    return (SHORE - place) @ rotation(0, 0, yaw)[:2, :2]


def view_at(time, size=SIZE):
    """The drawn river, with each column slid up or down until its waterline is the pond's."""
    image, water = river(size)
    shore = shore_from_boat(time)
    shore = shore[shore[:, 0] > 0.7 * np.abs(shore[:, 1])]
    tilt, camera = boat_at(time)[1][:2], info("plumb_bob", (), size)
    x, y = project(shore, camera, tilt, (0, 0, HEIGHT), (0, PITCH, 0))[0].T
    rows, columns = np.indices(size[::-1], np.float32)
    line = np.interp(columns[0], np.sort(x), y[np.argsort(x)])
    rows += water.argmax(axis=0) - 0.5 - line
    slid = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return noisy(slid, round(1000 * time))


def write_course(path, seconds=LAP, rate=4, without=(), picture=view_at, fix_every=1):
    """`picture` gives the frame for a time, or None for none.

    The IMU's yaw counts from where it was switched on. The GPS has a clock of its own,
    and wanders by the 0.3 m that it states.
    """
    store, connections, unstated = typestore(), {}, np.zeros(9)

    def make(kind, *values, **fields):
        return store.types[kind.replace("/", "/msg/")](*values, **fields)

    def header(time, frame_id):
        stamp = divmod(START * 10**9 + round(time * 1e9), 10**9)
        return make("std_msgs/Header", make("builtin_interfaces/Time", *stamp), frame_id)

    def write(topic, time, message):
        kind = message.__msgtype__
        if topic not in without:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            recorded = START * 10**9 + round(time * 1e9)
            writer.write(connections[topic], recorded, store.serialize_cdr(message, kind))

    def write_imu(time):
        roll, pitch, yaw = boat_at(time)[1]
        stated = quaternion(roll + 0.3 * np.sin(0.5 * time), pitch + 0.4 * np.cos(time), yaw - 117)
        vector = make("geometry_msgs/Vector3", 0, 0, 0)
        fields = make("geometry_msgs/Quaternion", **stated), unstated, *(vector, unstated) * 2
        write(IMU, time, make("sensor_msgs/Imu", header(time, "imu"), *fields))

    def write_fix(time):
        place, (_, _, yaw) = boat_at(time)
        wander = 0.42 * np.array([np.sin(0.23 * time + 1), np.cos(0.31 * time)])
        antenna = place + rotation(0, 0, yaw)[:2, :2] @ ANTENNA + wander
        longitude, latitude = ORIGIN + antenna / DEGREE
        status, covariance = make("sensor_msgs/NavSatStatus", 0, 1), 0.09 * np.eye(3).ravel()
        fields = header(time + 18, "gps"), status, latitude, longitude, 0, covariance, 2
        write(GPS, time, make("sensor_msgs/NavSatFix", *fields))

    def write_frame(time, image):
        stamped, jpeg = header(time, "bow"), cv2.imencode(".jpg", image)[1].ravel()
        whole = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        calibration = info_fields(size=image.shape[1::-1])
        write(INFO, time, make("sensor_msgs/CameraInfo", stamped, roi=whole, **calibration))
        write(CAMERA, time, make("sensor_msgs/CompressedImage", stamped, "jpeg", jpeg))

    with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        offset = make("geometry_msgs/Vector3", *ANTENNA, 1)
        level = make("geometry_msgs/Quaternion", **quaternion())
        mast = header(0, "base_link"), "gps", make("geometry_msgs/Transform", offset, level)
        links = [make("geometry_msgs/TransformStamped", *mast)]
        write("/tf_static", 0, make("tf2_msgs/TFMessage", links))
        for tick in range(round(20 * seconds) + 1):
            time = tick / 20
            write_imu(time)
            if tick % (20 * fix_every) == 0:
                write_fix(time)
            if tick % (20 // rate) == 0 and (image := picture(time)) is not None:
                write_frame(time, image)
    return path
