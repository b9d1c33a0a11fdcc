"""Makes fine-tuning on a CPU over twice as fast, and leaves a network's stored weights as they are.

Each norm keeps its statistics, and runs as a part of its convolution. Depthwise kernels stay fixed,
because torch takes longer over their gradients than over all the rest of a MobileNet.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Layer = nn.Conv2d | nn.Linear


def layers_as_run(network: nn.Module, *inputs: Tensor) -> list[tuple[Layer, nn.BatchNorm2d | None]]:
    """Each layer with its norm, in the order of running."""
    layers: list[nn.Module] = []
    hooks = [
        layer.register_forward_pre_hook(lambda ran, _: layers.append(ran))
        for layer in network.modules()
        if isinstance(layer, Layer | nn.BatchNorm2d)
    ]
    network.eval()(*inputs)
    for hook in hooks:
        hook.remove()
    return [
        (layer, after if isinstance(after, nn.BatchNorm2d) else None)
        for layer, after in zip(layers, [*layers[1:], None], strict=True)
        if isinstance(layer, Layer)
    ]


def fold_norms(network: nn.Module, *inputs: Tensor) -> None:
    for layer, norm in layers_as_run(network, *inputs):
        if isinstance(layer, nn.Conv2d) and norm:
            if layer.groups > 1:
                layer.weight.requires_grad_(False)
                norm.weight.requires_grad_(False)
            layer.forward = partial(_folded, layer, norm)  # type: ignore[method-assign]
            # timm's norms hold the activation that follows them.
            norm.forward = getattr(norm, "act", nn.Identity()).forward  # type: ignore[method-assign]


def _folded(layer: nn.Conv2d, norm: nn.BatchNorm2d, features: Tensor) -> Tensor:
    scale = norm.weight * torch.rsqrt(norm.get_buffer("running_var") + norm.eps)
    weight = layer.weight * scale[:, None, None, None]
    bias = norm.bias - scale * norm.get_buffer("running_mean")
    if layer.groups == 1:
        return functional.conv2d(features, weight, bias, layer.stride, layer.padding)
    return _FixedDepthwise.apply(features, weight, bias, layer.stride[0])  # type: ignore[no-any-return]


class _FixedDepthwise(torch.autograd.Function):
    """Its gradient is a forward convolution too, for which there are fast kernels."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
        ctx.weight, ctx.stride, ctx.shape = weight, stride, features.shape
        return functional.conv2d(
            features, weight, bias, stride, weight.shape[-1] // 2, 1, len(bias)
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, None]:
        spread = gradient
        if ctx.stride > 1:
            spread = torch.empty(
                ctx.shape,
                dtype=gradient.dtype,
                device=gradient.device,
                memory_format=torch.channels_last,
            ).zero_()
            spread[..., :: ctx.stride, :: ctx.stride] = gradient
        flipped = ctx.weight.flip(2, 3).to(gradient.dtype)
        back = functional.conv2d(spread, flipped, None, 1, flipped.shape[-1] // 2, 1, len(flipped))
        return back, None, gradient.sum((0, 2, 3)), None
