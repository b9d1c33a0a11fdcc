"""Whether the camera sends pictures that it has sent before.

A live sensor's noise changes pixels all over the frame, even on a moored boat. So a picture that
comes again is no new look at the water, even if a clock is drawn on it or others came between.
"""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from deepwl_ros.core.imaging import Array

FROZEN = "the camera is frozen: it repeats the same picture; restart the camera or its driver"
SAMPLES_ACROSS = 48
OVERLAY = 0.04  # the fraction of a picture that a running clock may change
BUFFERS = 4  # a stuck driver may go round this many different pictures
VERSIONS = 32  # an encoder may make this many versions of one picture
HOLD = 3.0  # seconds in which a new version of a frozen picture is still that picture


@dataclass
class _Picture:
    sample: Array
    first_seen: float


class FreezeCheck:
    def __init__(self) -> None:
        self._seen: deque[_Picture] = deque(maxlen=VERSIONS)
        self._changed_at = self._frozen_at = -np.inf
        self._repeats = 0

    def is_frozen(self, image: Array, now: float, timeout: float) -> bool:
        sample = _sample(image)
        if sample.min() == sample.max():
            return False  # blank, which the detector names better
        if self._seen and (
            sample.shape != self._seen[-1].sample.shape or now < self._seen[-1].first_seen
        ):
            self._seen.clear()
        if earlier := self._match(sample):
            self._repeats += 1
            # One repeat is a frame that was sent twice, however slow the camera is.
            if self._repeats > 1 and 0 < timeout <= now - max(earlier.first_seen, self._changed_at):
                self._frozen_at = now
        else:
            if not (self._seen and _is_version_of(sample, self._seen[-1].sample)):
                self._changed_at, self._frozen_at, self._repeats = now, -np.inf, 0
                while len(self._seen) >= BUFFERS:
                    self._seen.popleft()
            self._seen.append(_Picture(sample, now))
        return bool(timeout and 0 <= now - self._frozen_at < HOLD)

    def _match(self, sample: Array) -> _Picture | None:
        # Black and burnt-out pixels have no noise, so they prove nothing.
        most_changed = OVERLAY * np.count_nonzero((sample > 0) & (sample < 255))
        alike = (p for p in self._seen if np.count_nonzero(p.sample != sample) <= most_changed)
        return next(alike, None)


def _sample(image: Array) -> Array:
    # An odd step does not fall on the same place in each of an encoder's blocks.
    step = image.shape[1] // SAMPLES_ACROSS | 1
    sparse = image[step // 2 :: step, step // 2 :: step]
    return np.array(sparse if sparse.ndim == 2 else sparse[..., min(1, sparse.shape[2] - 1)])


def _is_version_of(sample: Array, other: Array) -> bool:
    """Encoding a picture again leaves most of its pixels within one grey level."""
    return bool(np.count_nonzero(cv2.absdiff(sample, other) <= 1) >= sample.size / 2)
