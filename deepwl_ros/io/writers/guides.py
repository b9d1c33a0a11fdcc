"""What the set-up says, drawn on a picture, so that a wrong one shows at a glance."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, frame_scale, rescale_points, size_of
from deepwl_ros.detection.tracing import runs
from deepwl_ros.geometry.pose import FAR
from deepwl_ros.geometry.viewpoint import Viewpoint

RINGS = (1, 2, 3, 5, 10, 20)  # metres
RING_POINTS = 1440
TILES = (32, 8)  # along the corridor and across it, so that it bends with the lens
BLACK, GREEN, WHITE, MAGENTA = (0, 0, 0), (0, 255, 0), (255, 255, 255), (255, 0, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_guides(picture: Array, view: Viewpoint) -> None:
    """The horizon and rings of range. The picture may be smaller than the camera's frames."""
    weight = max(1, round(2 * frame_scale(picture)))
    # From behind the camera, so that no ring has its ends in view.
    x, y, _ = -view.pose.rotation[:, 2]
    bearings = np.arctan2(y, x) + np.linspace(0, 2 * np.pi, RING_POINTS)
    circle = np.column_stack([np.cos(bearings), np.sin(bearings)])
    rings = [(metres, f"{metres} m", WHITE) for metres in RINGS if metres <= view.range_max]
    labels = []
    for number, (metres, label, colour) in enumerate([*rings, (FAR, "horizon", GREEN)]):
        for run in runs(view.shows(metres * circle), 2):
            arc = np.rint(_pixels(metres * circle[run], view, picture)).astype(int)
            cv2.polylines(picture, [arc], False, colour, weight, cv2.LINE_AA)
            # Far rings lie close together, so each label has its own place along its ring.
            labels.append((label, arc[len(arc) * (number + 2) // (len(RINGS) + 3)], colour))
    for label, place, colour in labels:
        _label(picture, label, place, colour)


def shade_corridor(picture: Array, view: Viewpoint, length: float, width: float) -> None:
    """The water that the boat would cross in the next `length` metres."""
    along = np.geomspace(length / 100, length, TILES[0] + 1)
    across = np.linspace(-width / 2, width / 2, TILES[1] + 1)
    grid = np.stack(np.meshgrid(along, across), axis=-1)
    pixels = _pixels(grid.reshape(-1, 2), view, picture).reshape(grid.shape)
    corners = [pixels[:-1, :-1], pixels[:-1, 1:], pixels[1:, 1:], pixels[1:, :-1]]
    tiles = np.stack(corners, axis=2).reshape(-1, 4, 2)
    painted = picture.copy()
    for tile in np.rint(tiles[np.isfinite(tiles).all(axis=(1, 2))]).astype(np.int32):
        cv2.fillConvexPoly(painted, tile, GREEN)
    cv2.addWeighted(picture, 0.7, painted, 0.3, 0, picture)


def shade_hull(picture: Array, unmasked: Array) -> None:
    hidden = cv2.resize(unmasked.view(np.uint8), size_of(picture)) == 0
    picture[hidden] = picture[hidden] // 2 + np.array(MAGENTA, np.uint8) // 2


def _pixels(places: Array, view: Viewpoint, picture: Array) -> Array:
    pixels = view.camera.pixels(view.pose.rays_to(places))
    return rescale_points(pixels, view.camera.size, size_of(picture))


def _label(picture: Array, text: str, place: Array, colour: tuple[int, int, int]) -> None:
    """On a black ground, which reads on sky and on glare."""
    scale = frame_scale(picture)
    size, weight = max(0.35, 0.75 * scale), max(1, round(2 * scale))
    (width, height), _ = cv2.getTextSize(text, FONT, size, weight)
    last = np.subtract(size_of(picture), (width, 1))
    x, y = np.clip(np.add(place, (-width // 2, height // 2)), (0, height), last).tolist()
    cv2.rectangle(picture, (x - 2, y - height - 1), (x + width + 1, y + 2), BLACK, cv2.FILLED)
    cv2.putText(picture, text, (x, y), FONT, size, colour, weight, cv2.LINE_AA)
