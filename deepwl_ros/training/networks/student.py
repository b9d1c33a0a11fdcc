"""A scout that also learns to give the teacher's features.

A mask says one thing of each pixel. DINOv2's features also say what kind of thing lies there.
"""

import torch
from torch import Tensor, nn

from deepwl_ros.training.networks.layers import conv_block, double
from deepwl_ros.training.networks.scout import Scout
from deepwl_ros.training.networks.teacher import BLOCK_CHANNELS

STRIDE = 16  # of the features that it gives


class Student(nn.Module):
    """BGR bytes to water logits, and to the features of the teacher's last block."""

    def __init__(self, scout: Scout) -> None:
        super().__init__()
        self.scout = scout
        self.mimic = nn.Sequential(
            conv_block(sum(scout.channels[-2:]), 512, 1), nn.Conv2d(512, BLOCK_CHANNELS, 1)
        )

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        levels = self.scout.encode(pixels)
        deepest = torch.cat([levels[-2], double(levels[-1])], dim=1)
        return self.scout.decode(levels), self.mimic(deepest)
