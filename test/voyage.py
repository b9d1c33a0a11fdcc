"""Recordings of known geometry: a boat that turns and rocks in a world made from one frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from rosbags import rosbag2
from scenes import quaternion, rotation

from deepwl_ros.io.typestore import typestore

SIZE, FOCAL = (480, 360), 343.0
CENTRE = (np.array(SIZE) - 1) / 2
BOW = np.array([(140, 360), (215, 275), (265, 275), (340, 360)])
RIVER_WIDTH, BANK_HEIGHT = 12.0, 3.0


@dataclass
class Voyage:
    """The camera is 1 m up and 0.5 m ahead of the IMU. Angles are degrees."""

    image: np.ndarray
    water: np.ndarray
    roll: float = 2.0
    pitch: float = 6.0
    delay: float = 0.09
    turning: float = 40.0  # to each side
    rocking: float = 3.0
    river_speed: float = 0.0  # metres a second between near banks. At 0 the bank is far.
    bow: tuple | None = (60, 120, 230)  # its colour
    seconds: float = 12.0
    imu_noise: float = 0.03

    def __post_init__(self):
        """Moves each column until the bank's foot is level, to lie on the horizon."""
        height, width = self.water.shape
        feet = cv2.blur(self.water.argmax(axis=0).astype(np.float32)[None], (41, 1))
        self.horizon = float(np.median(feet))
        rows, columns = np.indices((height, width), np.float32)
        rows += feet - self.horizon
        self.world = cv2.remap(
            self.image, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
        )
        y, x = np.indices(SIZE[::-1])
        ahead = np.stack([np.full(x.shape, FOCAL), CENTRE[0] - x, CENTRE[1] - y], axis=2)
        self.rays = (ahead @ rotation(self.roll, self.pitch).T).astype(np.float32)

    def attitude(self, time):
        waves = np.sin(2 * np.pi * time / np.array([2.3, 1.7, 9.0]) + (0, 1, 0))
        return waves * (self.rocking, 0.6 * self.rocking, self.turning)

    def frame(self, time):
        boat = rotation(*self.attitude(time))
        x, y, z = (self.rays @ boat.T.astype(np.float32)).transpose(2, 0, 1)
        scale = 0.8 * self.world.shape[1]
        columns, rows = -scale * np.arctan2(y, x), self.horizon - scale * z / np.hypot(x, y)
        if self.river_speed:
            moments = np.linspace(0, time, 200)
            headings = np.radians([self.attitude(each)[2] for each in moments])
            along, across = (
                self.river_speed * time * np.mean([np.cos(headings), np.sin(headings)], 1)
            )
            eye = boat @ (0.5, 0, 1) + (along, across, 0)
            reach = (np.copysign(RIVER_WIDTH / 2, y) - eye[1]) / np.where(y == 0, 1e-6, y)
            height = eye[2] + reach * z
            # Water keeps to the rows under the world's horizon, and the banks to those over it.
            on_bank = (height >= 0) & (height < BANK_HEIGHT) & (np.abs(reach * x) < 80)
            columns = np.where(on_bank, scale / 8 * (eye[0] + reach * x), columns)
            rows = np.where(on_bank, self.horizon * (1 - 0.6 * height / BANK_HEIGHT), rows)
        # Under the world's last row the water goes on as its own mirror image.
        last, span = len(self.world) - 1, 0.8 * (len(self.world) - self.horizon)
        rows = np.where(rows > last, last - span + np.abs((rows - last) % (2 * span) - span), rows)
        picture = _sampled(self.world, columns, rows)
        if self.bow:
            light = 0.85 + 0.15 * boat[0, 1]
            cv2.fillPoly(picture, [BOW], [light * each for each in self.bow])
        return picture

    def write(self, path, imu=True, camera_info=True):
        """Ten frames and fifty IMU messages a second."""
        store, links, rng = typestore(), {}, np.random.default_rng(0)

        def make(kind, *values, **fields):
            return store.types[kind.replace("/", "/msg/")](*values, **fields)

        def write(topic, kind, time, *values):
            stamp = round((100 + time) * 1e9)
            header = make(
                "std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp, 10**9)), "boat"
            )
            message = make(f"sensor_msgs/{kind}", header, *values)
            if topic not in links:
                links[topic] = bag.add_connection(topic, message.__msgtype__, typestore=store)
            bag.write(links[topic], stamp, store.serialize_cdr(message, message.__msgtype__))

        k = np.array([[FOCAL, 0, CENTRE[0]], [0, FOCAL, CENTRE[1]], [0, 0, 1]])
        lens = (np.zeros(5), k.ravel(), np.eye(3).ravel(), np.pad(k, ((0, 0), (0, 1))).ravel())
        whole = (0, 0, make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False))
        unmeasured = (make("geometry_msgs/Vector3", 0, 0, 0), np.full(9, -1.0))
        with rosbag2.Writer(path, version=9) as bag:
            for tick, time in enumerate(np.arange(0, self.seconds, 0.02)):
                if imu:
                    angles = self.attitude(time) + rng.normal(0, self.imu_noise, 3)
                    turn = make("geometry_msgs/Quaternion", **quaternion(*angles))
                    write("/imu", "Imu", time, turn, np.zeros(9), *unmeasured, *unmeasured)
                if tick % 5 == 0:
                    if camera_info:
                        fields = (*SIZE[::-1], "plumb_bob", *lens, *whole)
                        write("/cam/camera_info", "CameraInfo", time, *fields)
                    data = cv2.imencode(".jpg", self.frame(time - self.delay))[1]
                    write("/cam/image/compressed", "CompressedImage", time, "jpeg", data)
        return path


def _sampled(image, columns, rows):
    width = image.shape[1]
    columns = np.abs((columns + width / 2) % (2 * width - 2) - (width - 1))
    maps = (np.asarray(each, np.float32) for each in (columns, rows.clip(0)))
    return cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
