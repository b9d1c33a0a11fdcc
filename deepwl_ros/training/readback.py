"""Exported networks as torch networks again, so that the shipped files can be trained further.

Export folds each norm into its convolution. The norms therefore come back as fixed scales, and a
network that was read back must stay in eval mode, or have them folded again.
"""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.detection.model import ScoutModel, WLdetectNetModel
from deepwl_ros.training.export import (
    LARGEST_DIFFERENCE,
    AsPredictions,
    difference,
    probe,
    probe_peepholes,
)
from deepwl_ros.training.networks.compact import CompactRefiner
from deepwl_ros.training.networks.folding import layers_as_run
from deepwl_ros.training.networks.scout import Scout


def read_scout(model: ScoutModel) -> Scout:
    scout = Scout.from_recipe(model.metadata.get("recipe", {}))
    _fill(scout, model.path, {"pixels": probe(1, model.input_size)})
    return scout


def read_refiner(model: WLdetectNetModel) -> CompactRefiner:
    refiner = CompactRefiner(model.metadata.get("recipe", {}).get("fine", False))
    _fill(AsPredictions(refiner), model.path, probe_peepholes(evidence=True))
    return refiner


@torch.no_grad()
def _fill(network: nn.Module, path: Path, inputs: dict[str, Array]) -> None:
    graph = onnx.load(path).graph
    stored = {each.name: torch.from_numpy(to_array(each).copy()) for each in graph.initializer}
    for node in graph.node:
        # Export stores equal tensors once.
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    refusal = InputError(f"{path} is not a guided model as `deepwl export` writes it")
    nodes = (node for node in graph.node if node.op_type in ("Conv", "Gemm"))
    # The file holds the layers in the order of running.
    layers = layers_as_run(network, *map(torch.from_numpy, inputs.values()))
    try:
        for (layer, norm), node in zip(layers, nodes, strict=True):
            weight, *bias = (stored[name] for name in node.input[1:])
            if norm:
                # Filters of equal length learn at one pace, whatever scale was folded into them.
                length = weight.flatten(1).norm(dim=1).clamp(1e-3, 100)
                weight = weight / length[:, None, None, None]
                norm.reset_parameters()
                norm.get_buffer("running_var").copy_(length**-2 - norm.eps)
            layer.weight.copy_(weight)
            if bias:
                (norm or layer).get_parameter("bias").copy_(bias[0])
    except (ValueError, KeyError, RuntimeError, AttributeError) as error:
        raise refusal from error
    if not difference(path.read_bytes(), network, inputs) <= LARGEST_DIFFERENCE:
        raise refusal
