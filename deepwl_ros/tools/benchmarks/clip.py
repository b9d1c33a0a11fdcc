"""The pictures that a benchmark runs on."""

from collections.abc import Iterable
from dataclasses import dataclass

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, resize
from deepwl_ros.core.reduced import Size
from deepwl_ros.io.readers.frame import Frame

MOST_BYTES = 400_000_000  # of frames, in memory or on disk


@dataclass(frozen=True)
class Clip:
    images: list[Array]
    is_moving: bool

    @classmethod
    def of(cls, frames: Iterable[Frame], size: Size) -> "Clip":
        """As many as fit in memory, both as they are and at `size`."""
        images, is_moving, held = [], False, 0
        for frame in frames:
            if frame.image is not None:
                images.append(frame.image)
                is_moving, held = not frame.is_still, held + frame.image.size
                if held + len(images) * 3 * size[0] * size[1] > MOST_BYTES:
                    break
        if not images:
            raise InputError("the first frames cannot be decoded; raise --runs")
        return cls(images, is_moving)

    @property
    def period(self) -> float:
        """Seconds. Stills are too far apart to be tracked."""
        return 0.1 if self.is_moving else 1.0

    def resized(self, size: Size) -> "Clip":
        return Clip([resize(image, size) for image in self.images], self.is_moving)

    def looped(self) -> list[Array]:
        """Forth and back, so that a moving clip has no cut."""
        return self.images + self.images[-2:0:-1] * self.is_moving
