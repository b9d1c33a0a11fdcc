"""Folders of still pictures."""

import re
from pathlib import Path

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}


def list_images(folder: Path) -> list[Path]:
    """The pictures in `folder`, with frame2 before frame10. Hidden files are not pictures."""

    def natural_order(path: Path) -> list[str]:
        return [
            part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)
        ]

    paths = (path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES)
    return sorted((path for path in paths if not path.name.startswith(".")), key=natural_order)
