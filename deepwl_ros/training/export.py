"""Checkpoints to portable ONNX files, checked against torch."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.model import FORMAT_VERSION, open_session
from deepwl_ros.detection.peepholes import CELL, PATCH
from deepwl_ros.io.files import replacing
from deepwl_ros.training.checkpoint import load_checkpoint
from deepwl_ros.training.metadata import described
from deepwl_ros.training.networks.classifiers import NETWORKS
from deepwl_ros.training.networks.compact import CompactRefiner
from deepwl_ros.training.networks.scout import INPUT_SIZE, Scout
from deepwl_ros.training.networks.teacher import FEATURES_SHAPE, Head

# Old enough for the ONNX Runtime builds of ROS 2 Humble machines and Jetsons.
OPSET, IR_VERSION = 17, 8
LARGEST_DIFFERENCE = 2e-3
# Threshold, stride as a share of r, and the most peepholes in a batch.
DEFAULTS = {"refiner": (0.5, 0.4375, 64), "compact": (0.6, 1 / 6, 64), "table1": (0.5, 0.25, 4)}


class AsPredictions(nn.Module):
    """A WLdetectNet whose outputs are those of `detection.model.PatchPredictions`."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        said = self.network(*inputs)
        if isinstance(said, Tensor):
            return (said.sigmoid(),)
        return said[0].sigmoid(), said[1], said[2].sigmoid()


def to_onnx(
    network: nn.Module, inputs: dict[str, Array], outputs: list[str], batched: bool
) -> onnx.ModelProto:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter cannot write this opset, and this one warns of each fixed size.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            tuple(torch.from_numpy(values[:1]) for values in inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in [*inputs, *outputs] if batched},
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    model.ir_version = IR_VERSION
    return model


def difference(model: bytes, network: nn.Module, inputs: dict[str, Array]) -> float:
    """The largest gap between ONNX Runtime's outputs and torch's."""
    with torch.no_grad():
        expected = network(*map(torch.from_numpy, inputs.values()))
    found = open_session(model, Settings()).run(None, inputs)
    pairs = zip(found, [expected] if isinstance(expected, Tensor) else expected, strict=True)
    return float(np.max([np.abs(ours - theirs.numpy()).max() for ours, theirs in pairs]))


def probe(count: int, size: tuple[int, int]) -> Array:
    """Smooth random pictures: white noise would saturate a network and hide differences."""
    coarse = np.random.default_rng(0).integers(0, 256, (count, 6, 6, 3), np.uint8)
    return np.stack([cv2.resize(picture, size) for picture in coarse])


def probe_peepholes(evidence: bool) -> dict[str, Array]:
    logits = probe(3, (PATCH // CELL, PATCH // CELL))[..., 0] / np.float32(25) - 5
    return {"pixels": probe(3, (PATCH, PATCH)), **({"evidence": logits} if evidence else {})}


def _restore(checkpoint: Path, saved: dict[str, Any]) -> nn.Module:
    """The part of a checkpoint that a search runs."""
    recipe, weights = saved["recipe"], saved["network"]
    if recipe["network"] == "student":  # a scout, stored beside layers that only taught it
        recipe = recipe | {"network": "scout"}
        weights = {name[6:]: value for name, value in weights.items() if name[:6] == "scout."}
    makers: dict[str, Callable[[], nn.Module]] = {
        **NETWORKS,
        "scout": lambda: Scout.from_recipe(recipe),
        "teacher": Head,
        "refiner": lambda: CompactRefiner(recipe.get("fine", False)),
    }
    if recipe["network"] not in makers:
        raise InputError(
            f"{checkpoint} is a {recipe['network']}, which no search runs; "
            "name a scout or a WLdetectNet"
        )
    network = makers[recipe["network"]]()
    network.load_state_dict(weights)
    return network


def export(
    checkpoint: Path, target: Path, threshold: float | None = None, stride: float | None = None
) -> float:
    """Write `target`, and return how far it differs from torch."""
    saved = load_checkpoint(checkpoint)
    recipe = saved["recipe"]
    kind = recipe["network"]
    network = _restore(checkpoint, saved)

    metadata: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "recipe": recipe,
        "steps_done": len(saved["losses"]),
    }
    if isinstance(network, Scout):
        size = recipe.get("input_size", INPUT_SIZE)
        inputs, outputs = {"pixels": probe(1, size)}, ["water"]
        metadata |= {"kind": "scout", "input_size": size}
    elif isinstance(network, Head):
        features = np.random.default_rng(0).standard_normal(FEATURES_SHAPE, np.float32)
        inputs, outputs = {"features": features}, ["water"]
        metadata |= {"kind": "teacher"}
    else:
        network = AsPredictions(network)
        inputs = probe_peepholes(evidence=kind == "refiner")
        outputs = ["crossing", "water", "nearness"] if kind == "refiner" else ["crossing"]
        usual_threshold, stride_share, batch_limit = DEFAULTS[kind]
        metadata |= {
            "kind": "WLdetectNet",
            "input_size": (PATCH, PATCH),
            "observing_field": recipe["observing_field"],
            "recognizing_field": recipe["recognizing_field"],
            "stride": stride or stride_share * recipe["observing_field"],
            "threshold": threshold or usual_threshold,
            "batch_limit": batch_limit,
        }

    batched = isinstance(network, AsPredictions)
    data = described(to_onnx(network, inputs, outputs, batched), metadata)
    gap = difference(data, network, inputs)
    if not gap <= LARGEST_DIFFERENCE:
        raise InputError(f"ONNX and torch differ by {gap:.2g} on {checkpoint}; train it again")
    with replacing(target) as draft:
        draft.write_bytes(data)
    return gap
