"""The mounting from TF. Imported only when it is asked for, as nothing else needs tf2_ros."""

from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.geometry.pose import matrix_of


class TfTransforms:
    def __init__(self, node: Node) -> None:
        self._buffer = Buffer()
        self._listener = TransformListener(self._buffer, node)

    def __call__(self, target: str, source: str) -> Array:
        try:
            return matrix_of(self._buffer.lookup_transform(target, source, Time()).transform)
        except TransformException as error:
            raise InputError(
                f"TF does not join {source!r} to {target!r}; publish it, or check base_frame"
            ) from error
