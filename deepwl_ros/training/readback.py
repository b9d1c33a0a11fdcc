"""An exported scout as a torch network again, so that the shipped file can be trained further."""

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn

from deepwl_ros.detection.model import ScoutModel
from deepwl_ros.errors import InputError
from deepwl_ros.training.export import LARGEST_DIFFERENCE, difference, probe
from deepwl_ros.training.scout import INPUT_SIZE, Scout


@torch.no_grad()
def read_scout(model: ScoutModel) -> Scout:
    """Export folds each norm into its convolution, so the norms come back as fixed scales, and
    the network must stay in eval mode."""
    scout = Scout(model.metadata.get("recipe", {}).get("width", 1.0)).eval()
    graph = onnx.load(model.path).graph
    stored = {each.name: torch.from_numpy(to_array(each).copy()) for each in graph.initializer}
    stored |= {
        node.output[0]: stored[node.input[0]]
        for node in graph.node
        if node.op_type == "Identity" and node.input[0] in stored
    }
    inputs = {"pixels": probe(1, INPUT_SIZE)}
    refusal = InputError(f"{model.path} is not a scout as `deepwl export` writes it")
    convolutions = (node for node in graph.node if node.op_type == "Conv")
    try:
        for (layer, norm), node in zip(_as_run(scout, inputs["pixels"]), convolutions, strict=True):
            weight, bias = (stored[name] for name in node.input[1:])
            # Filters of equal length learn at one pace, whatever scale was folded into them.
            length = (
                weight.flatten(1).norm(dim=1).clamp(1e-3, 100) if norm else torch.ones_like(bias)
            )
            layer.weight.copy_(weight / length[:, None, None, None])
            (norm or layer).get_parameter("bias").copy_(bias)
            if norm:
                norm.reset_running_stats()
                norm.weight.fill_(1)
                norm.get_buffer("running_var").copy_(length**-2 - norm.eps)
    except (ValueError, KeyError, RuntimeError) as error:
        raise refusal from error
    if not difference(model.path.read_bytes(), scout, inputs) <= LARGEST_DIFFERENCE:
        raise refusal
    return scout


def _as_run(scout: Scout, pixels: object) -> list[tuple[nn.Conv2d, nn.BatchNorm2d | None]]:
    """Each convolution with its norm, in the order of running, which is the order in the file."""
    layers: list[nn.Module] = []
    hooks = [
        layer.register_forward_pre_hook(lambda ran, _: layers.append(ran))
        for layer in scout.modules()
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)
    ]
    scout(torch.as_tensor(pixels))
    for hook in hooks:
        hook.remove()
    return [
        (layer, after if isinstance(after, nn.BatchNorm2d) else None)
        for layer, after in zip(layers, [*layers[1:], None], strict=True)
        if isinstance(layer, nn.Conv2d)
    ]
