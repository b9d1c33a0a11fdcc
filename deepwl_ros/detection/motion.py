"""How the bank moved across the view between two frames."""

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array, rescale_points, size_of

COLUMNS = 32
RISES = (2, 14)  # pixels of the glimpse above the line: waves and reflections would mislead
WINDOW = (16, 16)  # OpenCV works on 8 pixels at once, so 15 would take twice as long
FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)  # steps, pixels
MOST_TRIES = 100  # of RANSAC
SEARCH = 60  # pixels of the glimpse above and below the line
LARGEST_MISFIT = 0.7  # pixels of the glimpse
FEWEST_AGREEING = 10
LEAST_LIKENESS = 0.8  # correlation of the two views, once aligned; below it is a cut


class GreyFrame:
    def __init__(self, overview: Array) -> None:
        self.grey = cv2.cvtColor(overview, cv2.COLOR_BGR2GRAY)
        self.blurred = cv2.pyrDown(cv2.pyrDown(self.grey))


def motion_between(before: GreyFrame, after: GreyFrame, logits: Array) -> Array | None:
    """The 2x3 map from cells now to cells before, or None for a cut or a bank with no detail.

    `logits` is the map of water that goes with `before`.
    """
    cells, pixels = size_of(logits), size_of(before.grey)
    step = max(1, cells[0] // COLUMNS)
    rows, columns = np.nonzero(
        np.diff((logits[:, step // 2 :: step] > 0).view(np.int8), axis=0) > 0
    )
    if len(rows) * len(RISES) < FEWEST_AGREEING:
        return None
    shore = rescale_points(np.column_stack([columns * step + step // 2, rows]), cells, pixels)
    starts = np.concatenate([shore[: 2 * COLUMNS] - (0, rise) for rise in RISES], dtype=np.float32)
    # Building pyramids is most of the cost, so they are built only about the line.
    top = max(0, int(starts[:, 1].min()) - SEARCH)
    band, shift = slice(top, int(starts[:, 1].max()) + SEARCH), np.array([0, top], np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before.grey[band],
        after.grey[band],
        starts - shift,
        starts.copy(),
        winSize=WINDOW,
        maxLevel=3,
        criteria=FLOW_STOP,
    )
    kept = found.ravel() > 0
    if kept.sum() < FEWEST_AGREEING:
        return None
    # Cells are square and the glimpse's pixels are not, so a roll is a rotation only in cells.
    now, then = (rescale_points(points[kept], pixels, cells) for points in (ends + shift, starts))
    motion, agreeing = cv2.estimateAffinePartial2D(
        now, then, ransacReprojThreshold=LARGEST_MISFIT * cells[0] / pixels[0], maxIters=MOST_TRIES
    )
    if motion is None or agreeing.sum() < FEWEST_AGREEING:
        return None
    return motion if _likeness(before, after, motion, cells) >= LEAST_LIKENESS else None


def _likeness(before: GreyFrame, after: GreyFrame, motion: Array, cells: tuple[int, int]) -> float:
    shrunk = 8
    size = (max(2, cells[0] // shrunk), max(2, cells[1] // shrunk))
    old, new = (cv2.resize(each.blurred, size) for each in (before, after))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(
        old, motion / (1, 1, shrunk), size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return float(cv2.matchTemplate(moved, new, cv2.TM_CCOEFF_NORMED)[0, 0])
