"""Static int8, in a form that is right on every CPU."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import onnx
from onnxruntime import quantization

from deepwl_ros.core.imaging import Array


def quantise(model: onnx.ModelProto, examples: Iterable[dict[str, Array]]) -> onnx.ModelProto:
    """`examples` are inputs, from which the range of each activation is taken."""
    feeds = iter(examples)
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, source)
        logging.disable(logging.WARNING)  # advice to fold norms, which export has done
        try:
            quantization.quantize_static(
                source,
                target,
                SimpleNamespace(get_next=lambda: next(feeds, None)),
                per_channel=True,
                # x86 without VNNI sums pairs of products in 16 bits, which full weights overflow.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(target)
