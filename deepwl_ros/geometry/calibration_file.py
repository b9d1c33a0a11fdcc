"""A calibration as ROS's camera_calibration saves it: ost.yaml, or the archive that holds it."""

import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml

from deepwl_ros.core.errors import InputError
from deepwl_ros.geometry.camera import Camera

IN_ARCHIVE = "ost.yaml"
CURE = f"give the {IN_ARCHIVE} or calibrationdata.tar.gz that camera_calibration saves"
WHOLE_FRAME = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)


@dataclass(frozen=True)
class CalibrationFile:
    path: Path
    info: Any  # with the fields of a CameraInfo
    raw: Camera

    @classmethod
    def read(cls, path: Path) -> "CalibrationFile":
        try:
            # As text, because YAML 1.1 takes 1e-05 for a word and 0640 for octal.
            info = _info(yaml.load(_contents(path), yaml.CBaseLoader))
            return cls(path, info, Camera.from_info(info))
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"cannot read calibration_file {path}: {cause}; {CURE}") from error
        except (yaml.YAMLError, tarfile.TarError, zlib.error, EOFError) as error:
            mark = getattr(error, "problem_mark", None)
            cause = f"is not YAML at line {mark.line + 1}" if mark else "is damaged, or not UTF-8"
            raise InputError(f"calibration_file {path} {cause}; {CURE}") from error
        except InputError as error:
            raise InputError(f"calibration_file {path}: {error}") from error

    def camera(self, size: tuple[int, int], rectified: bool) -> Camera:
        # Another size may be a crop of the sensor, so it cannot be had by scaling.
        if size != self.raw.size:
            raise InputError(
                "calibration_file describes {}x{} frames, but they are {}x{}; calibrate at that "
                "size".format(*self.raw.size, *size)
            )
        return Camera.from_info(self.info, rectified=True) if rectified else self.raw


def _contents(path: Path) -> bytes:
    if not path.name.lower().endswith((".tar.gz", ".tgz", ".tar")):
        return path.read_bytes()
    with tarfile.open(path) as archive:
        for member in archive:
            if Path(member.name).name == IN_ARCHIVE and (file := archive.extractfile(member)):
                return file.read()
    raise InputError(f"it holds no {IN_ARCHIVE}; unpack it, and give one camera's .yaml file")


def _info(document: Any) -> Any:
    if not isinstance(document, dict) or "camera_matrix" not in document:
        raise InputError(f"it has no camera_matrix; {CURE}")
    lens, has_projection = document.get("distortion_model"), "projection_matrix" in document
    return SimpleNamespace(
        width=_side(document, "image_width"),
        height=_side(document, "image_height"),
        distortion_model=str(lens or "plumb_bob"),
        k=_matrix(document, "camera_matrix", 9),
        d=_matrix(document, "distortion_coefficients"),
        p=_matrix(document, "projection_matrix", 12) if has_projection else [0.0] * 12,
        binning_x=0,
        binning_y=0,
        roi=WHOLE_FRAME,
    )


def _side(document: dict[str, Any], name: str) -> int:
    if not str(document.get(name)).isdecimal():
        raise InputError(f"{name} is {document.get(name, 'missing')}; it must be a whole number")
    return int(document[name])


def _matrix(document: dict[str, Any], name: str, count: int = 0) -> list[float]:
    try:
        matrix = document[name]
        count = count or int(matrix["rows"]) * int(matrix["cols"])
        numbers = [float(each) for each in matrix["data"]]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name} must have rows, cols and a list of numbers as data") from error
    if len(numbers) != count:
        raise InputError(
            f"{name} has {len(numbers)} numbers, and not {count}; write decimals with a point"
        )
    return numbers
