"""Narrows MobileNetV3's blocks. ImageNet needs all their inner channels; water needs fewer."""

from collections.abc import Iterator
from typing import Any

import torch
from timm.models._efficientnet_blocks import InvertedResidual
from torch import Tensor, nn

LANES = 16  # ONNX Runtime pads channels to its vector width, so fewer would save nothing


def _blocks(network: nn.Module, share: float) -> Iterator[tuple[Any, int]]:
    """Each block that narrows, and the channels that it keeps."""
    for block in network.modules():
        if isinstance(block, InvertedResidual):
            width = len(block.conv_dw.weight)
            kept = max(3 * LANES, LANES * round(width * share / LANES))
            if share < 1 and kept < width:
                yield block, kept


def narrow(network: nn.Module, share: float) -> None:
    """Give `network` the shape that `prune` leaves, to load weights into."""
    for block, kept in _blocks(network, share):
        _keep(block, torch.arange(kept))


@torch.no_grad()
def prune(network: nn.Module, share: float, batches: list[Tensor]) -> None:
    """Drop the channels that the others best stand in for, judged on `batches`."""
    network.eval()
    blocks = list(_blocks(network, share))
    sums: dict[nn.Module, Tensor] = {}

    def tally(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].permute(0, 2, 3, 1).flatten(0, 2)
        rows = torch.cat([rows, torch.ones_like(rows[:, :1])], dim=1)
        sums[layer] = sums.get(layer, 0) + (rows.T @ rows).double()

    watched = [layer for block, _ in blocks for layer in (block.conv_pwl, _squeeze(block)) if layer]
    hooks = [layer.register_forward_pre_hook(tally) for layer in watched]
    for batch in batches:
        network(batch)
    for hook in hooks:
        hook.remove()

    for block, count in blocks:
        moments = sums[block.conv_pwl] / sums[block.conv_pwl][-1, -1]
        mean = moments[-1, :-1]
        before = block.conv_pwl.weight[:, :, 0, 0].double()
        gain = (block.bn3.weight / block.bn3.running_var.add(block.bn3.eps).sqrt())[:, None]
        kept, after = _eliminate(moments[:-1, :-1] - mean.outer(mean), before, gain, count)
        block.bn3.running_mean += ((after - before) @ mean).float()
        block.conv_pwl.weight[:, :, 0, 0] = after
        if squeeze := _squeeze(block):
            lost = (sums[squeeze][-1, :-1] / sums[squeeze][-1, -1]).float().index_fill(0, kept, 0)
            squeeze.bias += squeeze.weight[:, :, 0, 0] @ lost
        _keep(block, kept)


def _squeeze(block: Any) -> Any:
    return getattr(block.se, "conv_reduce", None)


def _eliminate(
    covariance: Tensor, weights: Tensor, gain: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """Optimal Brain Surgeon by whole channels: those kept, and weights that replace the rest."""
    identity = torch.eye(len(covariance), device=covariance.device)
    inverse = torch.linalg.inv(covariance + 1e-3 * covariance.diagonal().mean() * identity)
    alive = torch.ones(len(covariance), dtype=torch.bool, device=covariance.device)
    for _ in range(len(covariance) - count):
        cost = (weights * gain).square().sum(dim=0) / inverse.diagonal()
        channel = int(cost.where(alive, torch.inf).argmin())
        stand_in = inverse[channel] / inverse[channel, channel]
        weights = weights - weights[:, channel].outer(stand_in)
        inverse = inverse - inverse[:, channel].outer(stand_in)
        alive[channel] = False
    return alive.nonzero()[:, 0], weights


def _keep(block: Any, channels: Tensor) -> None:
    makers = [block.conv_pw, block.bn1, block.conv_dw, block.bn2]
    takers = [block.conv_pwl]
    if squeeze := _squeeze(block):
        makers.append(block.se.conv_expand)
        takers.append(squeeze)
    for layer in makers:
        for name in ("weight", "bias", "running_mean", "running_var"):
            if (values := getattr(layer, name, None)) is not None:
                values.data = values.data[channels]
    for layer in takers:
        layer.weight.data = layer.weight.data[:, channels]
    block.conv_dw.groups = len(channels)
