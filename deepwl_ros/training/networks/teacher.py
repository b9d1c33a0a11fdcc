"""The teacher: a frozen DINOv2-small with a small head. It is too slow for a boat."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from deepwl_ros.training.networks.layers import Normalise, conv_block, pretrained_network

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
BLOCKS = [5, 11]  # the earlier one knows texture, the last one meaning
INPUT_SIZE = (392, 336)
PATCH, BLOCK_CHANNELS = 14, 384
FEATURES_SHAPE = (1, len(BLOCKS) * BLOCK_CHANNELS, INPUT_SIZE[1] // PATCH, INPUT_SIZE[0] // PATCH)


class Backbone(nn.Module):
    """BGR bytes to features. It looks at `size`, and gives a feature for each patch of that."""

    def __init__(self, size: tuple[int, int] = INPUT_SIZE) -> None:
        super().__init__()
        self.normalise = Normalise.imagenet()
        self.shape = size[::-1]
        self.dino = pretrained_network(BACKBONE, img_size=self.shape)
        self.requires_grad_(False).eval()

    def forward(self, pixels: Tensor) -> Tensor:
        colours = self.normalise(pixels).flip(1)
        colours = functional.interpolate(colours, self.shape, mode="bilinear")
        maps = self.dino.forward_intermediates(  # type: ignore[operator]
            colours, indices=BLOCKS, norm=True, intermediates_only=True
        )
        return torch.cat(maps, dim=1)


class Head(nn.Sequential):
    """The backbone's features to water logits, at four times their size."""

    def __init__(self) -> None:
        super().__init__(
            conv_block(FEATURES_SHAPE[1], 128, 1),
            conv_block(128, 128),
            conv_block(128, 128),
            nn.Conv2d(128, 4 * 4, 1),
            nn.PixelShuffle(4),
        )
