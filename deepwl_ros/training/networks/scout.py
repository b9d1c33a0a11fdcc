"""The scout: a small whole-frame network that finds the water."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import timm
from torch import Tensor, nn

from deepwl_ros.training.networks.layers import Normalise, conv_block, double, pretrained_network
from deepwl_ros.training.networks.pruning import narrow

MOBILENET_V3 = "mobilenetv3_large_100.ra_in1k"
MOBILENET_V4 = "mobilenetv4_conv_small.e2400_r224_in1k"
INPUT_SIZE = (384, 256)  # of a checkpoint that states none


@dataclass(frozen=True)
class Layout:
    """Where a backbone's blocks end at strides 4, 8, 16 and 32, and their channels there."""

    ends: tuple[int, int, int, int]
    channels: tuple[int, int, int, int]


LAYOUTS = {
    MOBILENET_V3: Layout((2, 3, 5, 6), (24, 40, 112, 160)),
    MOBILENET_V4: Layout((1, 2, 3, 4), (32, 64, 96, 128)),
}


class Scout(nn.Module):
    """BGR bytes to water logits at a quarter of the size. A `width` under 1 is pruned."""

    def __init__(self, name: str, width: float = 1.0, pretrained: bool = False) -> None:
        super().__init__()
        backbone = pretrained_network(name) if pretrained else timm.create_model(name)
        stem, blocks = (
            backbone.get_submodule("conv_stem"),
            list(backbone.get_submodule("blocks").children()),
        )
        ends, self.channels = LAYOUTS[name].ends, LAYOUTS[name].channels
        stem.get_parameter("weight").data = stem.get_parameter("weight").data.flip(1)  # RGB to BGR
        self.normalise = Normalise.imagenet()
        self.early = nn.Sequential(stem, backbone.get_submodule("bn1"), *blocks[: ends[0]])
        self.stages = nn.ModuleList(
            [blocks[ends[0]], nn.Sequential(*blocks[ends[1] : ends[2]]), blocks[ends[2]]]
        )
        self.top = conv_block(self.channels[-1], 96, 1)
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(self.channels[-1], 96, 1), nn.Sigmoid()
        )
        self.laterals = nn.ModuleList(
            conv_block(skip, width, 1, relu=False)
            for skip, width in zip(self.channels[-2::-1], (96, 48, 16), strict=True)
        )
        self.merges = nn.ModuleList(
            nn.Sequential(conv_block(width, width, kernel, groups=width), conv_block(width, out, 1))
            for width, out, kernel in ((96, 48, 5), (48, 16, 5), (16, 16, 3))
        )
        self.head = nn.Conv2d(16, 1, 1)
        narrow(self, width)

    @classmethod
    def from_recipe(cls, recipe: Mapping[str, Any]) -> "Scout":
        return cls(recipe.get("backbone", MOBILENET_V3), recipe.get("width", 1.0))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.decode(self.encode(pixels))

    def encode(self, pixels: Tensor) -> list[Tensor]:
        """Features at strides 4, 8, 16 and 32."""
        levels = [self.early(self.normalise(pixels))]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels

    def decode(self, levels: list[Tensor]) -> Tensor:
        features = self.top(levels[-1]) * self.gate(levels[-1])
        for lateral, merge, skip in zip(self.laterals, self.merges, levels[-2::-1], strict=True):
            features = merge(double(features) + lateral(skip))
        logits: Tensor = self.head(features)
        return logits
