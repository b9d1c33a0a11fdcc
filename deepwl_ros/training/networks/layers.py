"""Building blocks that the networks share."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from deepwl_ros.core.errors import InputError


def pretrained_network(name: str, **options: Any) -> nn.Module:
    try:
        return timm.create_model(name, pretrained=True, **options)
    except OSError as error:
        raise InputError(f"cannot download timm/{name}; connect to huggingface.co once") from error


def conv_block(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    stride: int = 1,
    groups: int = 1,
    relu: bool = True,
    padding: int | None = None,
) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2 if padding is None else padding
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True) if relu else nn.Identity(),
    )


class Normalise(nn.Module):
    """OpenCV's bytes (N, H, W, C) to floats (N, C, H, W). It is exported with each network."""

    gain: Tensor
    offset: Tensor

    def __init__(self, mean: tuple[float, ...], deviation: tuple[float, ...]) -> None:
        super().__init__()
        self.register_buffer("gain", 1 / torch.tensor(deviation).view(1, -1, 1, 1))
        self.register_buffer("offset", -torch.tensor(mean).view(1, -1, 1, 1) * self.gain)

    @classmethod
    def imagenet(cls) -> "Normalise":
        return cls((103.53, 116.28, 123.675), (57.375, 57.12, 58.395))

    def forward(self, pixels: Tensor) -> Tensor:
        return pixels.permute(0, 3, 1, 2).float() * self.gain + self.offset


def patch_normalise() -> Normalise:
    return Normalise((115.0,), (60.0,))


def double(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")
