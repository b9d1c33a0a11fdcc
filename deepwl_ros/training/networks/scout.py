"""The scout: a small whole-frame network that finds the water."""

import timm
from torch import Tensor, nn

from deepwl_ros.training.networks.layers import Normalise, conv_block, double, pretrained_network
from deepwl_ros.training.networks.pruning import narrow

BACKBONE = "mobilenetv3_large_100.ra_in1k"
INPUT_SIZE = (384, 256)


class Scout(nn.Module):
    """BGR bytes to water logits at a quarter of the size. `width` is as `prune` left it."""

    def __init__(self, width: float = 1.0, pretrained: bool = False) -> None:
        super().__init__()
        backbone = pretrained_network(BACKBONE) if pretrained else timm.create_model(BACKBONE)
        stem, blocks = (
            backbone.get_submodule("conv_stem"),
            list(backbone.get_submodule("blocks").children()),
        )
        stem.get_parameter("weight").data = stem.get_parameter("weight").data.flip(1)  # RGB to BGR
        self.normalise = Normalise.imagenet()
        # Generic edges and colours, and a third of the training time: left as ImageNet made them.
        self.early = nn.Sequential(stem, backbone.get_submodule("bn1"), *blocks[:2])
        self.early.requires_grad_(False)
        self.stages = nn.ModuleList([blocks[2], nn.Sequential(*blocks[3:5]), blocks[5]])
        self.top = conv_block(160, 96, 1)
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(160, 96, 1), nn.Sigmoid())
        self.laterals = nn.ModuleList(
            conv_block(skip, width, 1, relu=False)
            for skip, width in ((112, 96), (40, 48), (24, 16))
        )
        self.merges = nn.ModuleList(
            nn.Sequential(conv_block(width, width, kernel, groups=width), conv_block(width, out, 1))
            for width, out, kernel in ((96, 48, 5), (48, 16, 5), (16, 16, 3))
        )
        self.head = nn.Conv2d(16, 1, 1)
        narrow(self, width)

    def train(self, mode: bool = True) -> "Scout":
        super().train(mode)
        self.early.eval()
        return self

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
