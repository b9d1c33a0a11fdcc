"""The shape of a MobileNetV3 scout that was pruned, so that stored ones still load."""

from typing import Any

from timm.models._efficientnet_blocks import InvertedResidual
from torch import nn

LANES = 16  # ONNX Runtime pads channels to its vector width, so fewer would save nothing


def narrow(network: nn.Module, share: float) -> None:
    """Leave each block about `share` of its inner channels."""
    for block in network.modules():
        if isinstance(block, InvertedResidual):
            width = len(block.conv_dw.weight)
            kept = max(3 * LANES, LANES * round(width * share / LANES))
            if share < 1 and kept < width:
                _keep(block, kept)


def _keep(block: Any, count: int) -> None:
    makers = [block.conv_pw, block.bn1, block.conv_dw, block.bn2]
    takers = [block.conv_pwl]
    if squeeze := getattr(block.se, "conv_reduce", None):
        makers.append(block.se.conv_expand)
        takers.append(squeeze)
    for layer in makers:
        for name in ("weight", "bias", "running_mean", "running_var"):
            if (values := getattr(layer, name, None)) is not None:
                values.data = values.data[:count].clone()
    for layer in takers:
        layer.weight.data = layer.weight.data[:, :count].clone()
    block.conv_dw.groups = count
