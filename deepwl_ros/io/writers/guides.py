"""What the set-up says, drawn on a picture, so that a wrong one shows at a glance."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale, rescale_points, size_of
from deepwl_ros.detection.tracing import runs
from deepwl_ros.geometry.pose import FAR
from deepwl_ros.geometry.ranges import BEARINGS
from deepwl_ros.geometry.viewpoint import Viewpoint

RINGS = (1, 2, 3, 5, 10, 20)  # metres
GREEN, WHITE, MAGENTA = (0, 255, 0), (255, 255, 255), (255, 0, 255)


def draw_guides(picture: Array, view: Viewpoint) -> None:
    """The horizon and rings of range, on the upright picture at any size."""
    scale = frame_scale(picture)
    weight = max(1, round(2 * scale))
    bearings = np.linspace(BEARINGS[0], -BEARINGS[0], 4 * len(BEARINGS))
    circle = np.column_stack([np.cos(bearings), np.sin(bearings)])
    rings = [(metres, f"{metres} m", WHITE) for metres in RINGS if metres <= view.range_max]
    for number, (metres, label, colour) in enumerate([*rings, (FAR, "horizon", GREEN)]):
        rays = view.pose.rays_to(metres * circle)
        for run in runs(view.camera.shows(rays), 2):
            pixels = view.camera.pixels(rays[run])
            arc = np.rint(rescale_points(pixels, view.camera.size, size_of(picture))).astype(int)
            cv2.polylines(picture, [arc], False, colour, weight, cv2.LINE_AA)
            # Far rings lie close together, so each label has its own place along its ring.
            x, y = arc[len(arc) * (number + 2) // (len(RINGS) + 4)].tolist()
            font, size = cv2.FONT_HERSHEY_SIMPLEX, max(0.35, 0.8 * scale)
            cv2.putText(
                picture, label, (x, y - 2 * weight), font, size, colour, weight, cv2.LINE_AA
            )


def shade_hull(picture: Array, unmasked: Array) -> None:
    hidden = cv2.resize(unmasked.view(np.uint8), size_of(picture)) == 0
    picture[hidden] = picture[hidden] // 2 + np.array(MAGENTA, np.uint8) // 2
