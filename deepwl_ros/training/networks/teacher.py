"""The teacher: a frozen DINOv2-small with a small head. It is too slow for a boat."""

import torch
from torch import Tensor, nn

from deepwl_ros.training.networks.layers import Normalise, conv_block, pretrained_network

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
BLOCKS = [5, 11]  # the earlier one knows texture, the last one meaning
INPUT_SIZE = (392, 336)
CHANNELS = 2 * 384


class Backbone(nn.Module):
    """BGR bytes at INPUT_SIZE to features at a fourteenth of that size."""

    def __init__(self) -> None:
        super().__init__()
        self.normalise = Normalise.imagenet()
        self.dino = pretrained_network(BACKBONE, img_size=INPUT_SIZE[::-1])
        self.requires_grad_(False).eval()

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.dino.forward_intermediates(  # type: ignore[operator]
            self.normalise(pixels).flip(1), indices=BLOCKS, norm=True, intermediates_only=True
        )
        return torch.cat(maps, dim=1)


class Head(nn.Sequential):
    """The backbone's features to water logits, at four times their size."""

    def __init__(self) -> None:
        super().__init__(
            conv_block(CHANNELS, 128, 1),
            conv_block(128, 128),
            conv_block(128, 128),
            nn.Conv2d(128, 4 * 4, 1),
            nn.PixelShuffle(4),
        )
