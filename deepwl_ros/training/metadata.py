"""What a model says of itself."""

import json
from pathlib import Path
from typing import Any

import onnx

from deepwl_ros.detection.model import METADATA_KEY
from deepwl_ros.io.files import replacing


def described(model: onnx.ModelProto, metadata: dict[str, Any]) -> bytes:
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(metadata)})
    data: bytes = model.SerializeToString()
    return data


def copy_with_metadata(source: Path, target: Path, metadata: dict[str, Any]) -> None:
    with replacing(target) as draft:
        draft.write_bytes(described(onnx.load(source), metadata))
