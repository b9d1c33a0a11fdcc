"""Sites: folders that hold images/STEM.jpg beside masks/STEM.png, where white is water."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from deepwl_ros.detection.imaging import Array, size_of
from deepwl_ros.detection.pictures import read_image, read_mask
from deepwl_ros.errors import InputError
from deepwl_ros.sources.images import list_images


@dataclass(frozen=True)
class LabelledFrame:
    name: str
    image: Array
    water: Array


@dataclass(frozen=True)
class Site:
    name: str
    pairs: tuple[tuple[Path, Path], ...]

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[LabelledFrame]:
        for image_path, mask_path in self.pairs:
            image, water = read_image(image_path), read_mask(mask_path)
            if size_of(image) != size_of(water):
                raise InputError(
                    "{} is {}x{} but its image is {}x{}; give them one size".format(
                        mask_path, *size_of(water), *size_of(image)
                    )
                )
            yield LabelledFrame(image_path.name, image, water)


def find_sites(root: Path) -> list[Site]:
    """`root` itself if it is a site, or else the sites directly inside it."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder; name one that holds images/ and masks/")
    folders = [root] if (root / "images").is_dir() else sorted(root.iterdir())
    sites = [_site(folder) for folder in folders if (folder / "images").is_dir()]
    if not sites:
        raise InputError(f"no site in {root}: expected images/ and masks/ in it or in its folders")
    return sites


def _site(folder: Path) -> Site:
    images = list_images(folder / "images")
    masks = (
        {path.stem: path for path in list_images(folder / "masks")}
        if (folder / "masks").is_dir()
        else {}
    )
    if not images:
        raise InputError(f"no images in {folder / 'images'}; add JPEG or PNG frames")
    if not masks:
        raise InputError(f"no masks in {folder / 'masks'}; add STEM.png for each image")
    for image in images:
        if image.stem not in masks:
            raise InputError(f"{image} has no mask; add masks/{image.stem}.png or remove it")
    return Site(folder.resolve().name, tuple((image, masks[image.stem]) for image in images))
