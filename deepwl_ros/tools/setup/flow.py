"""Corners on the bank, followed from one frame to the next."""

from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array

MOST_CORNERS, FEWEST_CORNERS = 50, 8
LARGEST_RETURN = 0.5  # pixels by which a corner that is followed back may miss its start
WINDOW = (15, 15)


@dataclass(frozen=True)
class Flow:
    """The same corners in two frames, as pixels or as rays."""

    times: tuple[float, float]
    before: Array
    after: Array


def follow_corners(first: Array, second: Array, bank: Array) -> tuple[Array, Array] | None:
    """Pixels in two grey pictures. Only `bank` is used: water moves, and the hull never does."""
    corners = cv2.goodFeaturesToTrack(
        first, MOST_CORNERS, 0.01, max(first.shape) / 30, mask=bank.view(np.uint8)
    )
    if corners is None:
        return None
    there, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, corners, corners.copy(), winSize=WINDOW
    )
    back, returned, _ = cv2.calcOpticalFlowPyrLK(second, first, there, there.copy(), winSize=WINDOW)
    kept = np.logical_and(found, returned)[:, 0]
    kept &= np.linalg.norm(back - corners, axis=2)[:, 0] < LARGEST_RETURN
    return (corners[kept, 0], there[kept, 0]) if kept.sum() >= FEWEST_CORNERS else None
