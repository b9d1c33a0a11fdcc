"""Sites: folders of pictures from one place, with their labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from deepwl_ros.core.errors import InputError, Report, to_stderr
from deepwl_ros.core.imaging import Array, size_of
from deepwl_ros.core.pictures import read_image
from deepwl_ros.io.labels.label import Label
from deepwl_ros.io.labels.places import MASK_FOLDERS, label_places, masks_in
from deepwl_ros.io.labels.reader import read_labels
from deepwl_ros.io.readers.images import pictures_in


@dataclass(frozen=True)
class LabelledFrame:
    name: str
    image: Array
    water: Array


@dataclass(frozen=True)
class Site:
    name: str
    pairs: tuple[tuple[Path, Label], ...]

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[LabelledFrame]:
        for (name, image), (_, label) in zip(self.pictures(), self.pairs, strict=True):
            yield LabelledFrame(name, image, label.water_for(size_of(image)))

    def pictures(self) -> Iterator[tuple[str, Array]]:
        return ((path.name, read_image(path)) for path, _ in self.pairs)


def site_folders(root: Path) -> list[Path]:
    """`root` itself if it holds pictures, or else such folders directly inside it."""
    if (root / "images").is_dir() or not root.is_dir():
        return [root]
    inside = [each for each in sorted(root.glob("[!.]*")) if (each / "images").is_dir()]
    return inside or [root]


def has_labels(root: Path) -> bool:
    """An empty folder for masks counts, as it shows what was meant."""
    folders = site_folders(root) if root.is_dir() else []
    has_masks = any((folder / name).is_dir() for folder in folders for name in MASK_FOLDERS)
    return has_masks or any(map(label_places, folders))


def find_sites(
    root: Path, labels: Path | None = None, water: str | None = None, report: Report = to_stderr
) -> list[Site]:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder; name one that holds images/ and masks/")
    folders = site_folders(root)
    if labels and len(folders) > 1:
        raise InputError(f"{root} holds several sites, and --labels is for one; name that one")
    return [_site(folder, labels, water, report) for folder in folders]


def _site(folder: Path, place: Path | None, water: str | None, report: Report) -> Site:
    images = pictures_in(folder, report)
    if not (place or label_places(folder)):
        raise InputError(f"no masks or outlines in {folder}; add masks/STEM.png for each image")
    labels = read_labels(place or folder, water, report)
    # Outlines are drawn for a few frames of many. A missing mask is more likely a mistake.
    if not place and any(masks_in(folder / name) for name in MASK_FOLDERS):
        for image in images:
            if image.stem not in labels:
                raise InputError(f"{image} has no mask; add masks/{image.stem}.png or remove it")
    pairs = tuple((image, labels[image.stem]) for image in images if image.stem in labels)
    if not pairs:
        raise InputError(f"{place or folder} labels none of the pictures in {folder}")
    seen: dict[str, Path] = {}
    for image, label in pairs:
        if (twin := seen.setdefault(image.stem, image)) != image:
            raise InputError(f"{label.source} could label {twin} or {image}; rename one")
    return Site(folder.resolve().name, pairs)
