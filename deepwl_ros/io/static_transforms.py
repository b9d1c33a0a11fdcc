"""A bag's /tf_static, as a tree to look transforms up in."""

from typing import Any

import numpy as np

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.pose import matrix_of


class StaticTransforms:
    def __init__(self) -> None:
        self._links: dict[str, Any] = {}  # each frame's TransformStamped from its parent

    def add(self, message: Any) -> None:
        self._links.update({link.child_frame_id: link for link in message.transforms})

    def __call__(self, target: str, source: str) -> Array:
        (root, to_root), (other_root, target_to_root) = map(self._rooted, (source, target))
        if root != other_root:
            raise InputError(
                f"the bag's /tf_static does not join {source!r} to {target!r}; "
                "check base_frame, or set camera_height"
            )
        return np.asarray(np.linalg.inv(target_to_root) @ to_root)

    def _rooted(self, frame_id: str) -> tuple[str, Array]:
        matrix, unvisited = np.eye(4), dict(self._links)
        while frame_id in unvisited:
            link = unvisited.pop(frame_id)
            frame_id, matrix = link.header.frame_id, matrix_of(link.transform) @ matrix
        return frame_id, matrix
