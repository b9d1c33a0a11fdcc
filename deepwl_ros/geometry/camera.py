"""A calibrated camera: pixels to rays and back. Rays are in the optical frame, with z forward."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array

# The most coefficients that each model has, and the widest angle from the axis that it serves.
LENSES = {"plumb_bob": (5, 85), "rational_polynomial": (8, 85), "equidistant": (4, 120)}
ANGLE_STEPS = 4096
TANGENTIAL_ROUNDS = 4


@dataclass(frozen=True)
class Camera:
    """Sizes and places are in pixels, x first. Pixel centres are at whole numbers."""

    size: tuple[int, int]
    focal: tuple[float, float]
    centre: tuple[float, float]
    lens: str = "plumb_bob"
    distortion: tuple[float, ...] = ()
    uncropped: "Camera | None" = None  # the whole sensor, if the frames are a part of it

    def __post_init__(self) -> None:
        for name in ("size", "focal", "centre", "distortion"):
            values = tuple(np.ravel(getattr(self, name)).tolist())
            if name != "distortion" and len(values) != 2:
                raise InputError(f"the camera's {name} is {values}; it must be two numbers: x, y")
            object.__setattr__(self, name, values)
        numbers = [*self.focal, *self.centre, *self.distortion]
        if not (min(*self.focal, *self.size) > 0 and np.isfinite(numbers).all()):
            raise InputError(
                "the camera is not calibrated: it has no focal length or no size; "
                "run camera_calibration, and give the driver its file"
            )
        if self.lens not in LENSES:
            raise InputError(f"distortion_model is {self.lens!r}; calibrate as {', '.join(LENSES)}")
        if (count := len(self.distortion)) > LENSES[self.lens][0]:
            raise InputError(
                f"the lens has {count} coefficients, too many for {self.lens}; calibrate again"
            )

    @classmethod
    def from_info(cls, info: Any, rectified: bool = False) -> "Camera":
        """From a CameraInfo of rclpy or rosbags, for the frames as they are sent."""
        # ROS 1 spells the matrices in capitals.
        k, p, d = (
            np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)
            for name in "kpd"
        )
        (fx, _, cx), (_, fy, cy), _ = p.reshape(3, 4)[:, :3] if rectified else k.reshape(3, 3)
        lens, distortion = info.distortion_model, tuple(np.trim_zeros(d, "b").tolist())
        if rectified or (not distortion and lens != "equidistant"):
            lens, distortion = "plumb_bob", ()
        whole = cls((info.width, info.height), (fx, fy), (cx, cy), lens, distortion)
        across, down, roi = max(1, info.binning_x), max(1, info.binning_y), info.roi
        return cls(
            ((roi.width or info.width) // across, (roi.height or info.height) // down),
            (fx / across, fy / down),
            ((cx - roi.x_offset + 0.5) / across - 0.5, (cy - roi.y_offset + 0.5) / down - 0.5),
            lens,
            distortion,
            whole,
        )

    @classmethod
    def from_field_of_view(cls, size: tuple[int, int], degrees: float) -> "Camera":
        """A lens with no distortion that sees this angle from the left edge to the right."""
        focal = size[0] / 2 / math.tan(math.radians(degrees) / 2)
        return cls(size, (focal, focal), ((size[0] - 1) / 2, (size[1] - 1) / 2))

    def shows(self, rays: Array) -> Array:
        """Whether each ray is inside the frame."""
        return self.contains(self.pixels(rays))

    def contains(self, pixels: Array) -> Array:
        return np.asarray(((pixels >= -0.5) & (pixels <= np.array(self.size) - 0.5)).all(axis=1))

    def rays(self, pixels: Array) -> Array:
        """(N, 3) unit rays. NaN where the calibration does not reach."""
        angles, radii = self._profile
        bent = radial = (pixels - self.centre) / np.array(self.focal)
        for _ in range(TANGENTIAL_ROUNDS if any(self._tangential_terms) else 1):
            radius = np.hypot(*radial.T) + 1e-12
            angle = np.interp(radius, radii, angles, right=np.nan)
            rays = np.column_stack([radial * (np.sin(angle) / radius)[:, None], np.cos(angle)])
            radial = bent - self._tangential(rays)
        return rays

    def pixels(self, rays: Array) -> Array:
        """(N, 2) of x, y, which may be outside the frame. NaN where the lens cannot see."""
        sideways = np.sqrt(rays[:, 0] ** 2 + rays[:, 1] ** 2) + 1e-12
        radius = np.interp(np.arctan2(sideways, rays[:, 2]), *self._profile, right=np.nan)
        bent = rays[:, :2] * (radius / sideways)[:, None] + self._tangential(rays)
        return np.asarray(bent * self.focal + self.centre)

    @cached_property
    def _profile(self) -> tuple[Array, Array]:
        """Angles from the axis and their radii, up to where the polynomial folds back."""
        d = (*self.distortion, *[0.0] * 8)
        angles = np.linspace(0, math.radians(LENSES[self.lens][1]), ANGLE_STEPS)
        if self.lens == "equidistant":
            radii = angles * polyval(angles**2, (1, *d[:4]))
        else:
            flat = np.tan(angles)
            radii = flat * polyval(flat**2, (1, d[0], d[1], d[4])) / polyval(flat**2, (1, *d[5:8]))
        rising = np.argmin(np.append(np.diff(radii) > 0, False)) + 1
        return angles[:rising], radii[:rising]

    @property
    def _tangential_terms(self) -> tuple[float, ...]:
        return () if self.lens == "equidistant" else (*self.distortion, 0, 0, 0, 0)[2:4]

    def _tangential(self, rays: Array) -> Array | float:
        if not any(self._tangential_terms):
            return 0.0
        p1, p2 = self._tangential_terms
        x, y = rays.T[:2] / np.maximum(rays[:, 2], 1e-6)
        return np.column_stack(
            [2 * p1 * x * y + p2 * (3 * x * x + y * y), p1 * (x * x + 3 * y * y) + 2 * p2 * x * y]
        )
