"""A frame decoded with no more pixels than the detector reads."""

from collections.abc import Callable
from dataclasses import dataclass

from deepwl_ros.core.imaging import Array, size_of

Size = tuple[int, int]
# From the size of a frame as it was sent, to the least that its reader needs.
WorkingSize = Callable[[Size], Size]


def full_size(size: Size) -> Size:
    return size


@dataclass(frozen=True)
class Reduced:
    image: Array  # BGR: all of the view, at the working size or larger
    size: Size  # as it was sent
    decode_full: Callable[[], Array]

    @classmethod
    def of(cls, size: Size, convert: Callable[[Size], Array], working: WorkingSize) -> "Reduced":
        """`convert` gives the frame with at least the size that it is asked for."""
        return cls(convert(working(size)), size, lambda: convert(size))

    @classmethod
    def whole(cls, image: Array) -> "Reduced":
        return cls(image, size_of(image), lambda: image)

    def full(self) -> Array:
        return self.image if size_of(self.image) == self.size else self.decode_full()
