"""One frame's label, whichever tool saved it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, size_of

Size = tuple[int, int]


@dataclass(frozen=True)
class Label:
    frame: str  # the picture's name, as the tool gives it
    source: str  # where the label is, for messages
    load: Callable[[Size], Array]  # True for water; the size is for labels that have none
    is_uncorrected: bool = False  # the model's own outlines, as `deepwl pick` saved them

    def water_for(self, size: Size) -> Array:
        water = self.load(size)
        if size != size_of(water):
            raise InputError(
                "{} is {}x{} but its image is {}x{}; give them one size".format(
                    self.source, *size_of(water), *size
                )
            )
        return water


def text_of(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8; save it as UTF-8")
    return text


def by_stem(labels: Iterable[Label]) -> dict[str, Label]:
    found: dict[str, Label] = {}
    for label in labels:
        stem = PureWindowsPath(label.frame).stem
        if stem in found:
            raise InputError(
                f"{found[stem].source} and {label.source} both label frame {stem}; keep one"
            )
        found[stem] = label
    return found
