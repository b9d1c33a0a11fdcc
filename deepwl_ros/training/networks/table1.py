"""WLdetectNet as the paper's Table I gives it. docs/paper.md lists what the table leaves open."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

from deepwl_ros.training.networks.layers import conv_block, patch_normalise

GROUPS = 4
SQUEEZE = 16
# Repeats, inner width and output width of Module-1 to Module-5.
MODULES = ((8, 32, 64), (1, 64, 128), (3, 64, 128), (1, 128, 256), (3, 128, 256))
# The output layer sums a million features. Without a fixed gain, no one SGD rate suits both it
# and the other layers.
OUTPUT_GAIN = 1 / 256


class Shuffle(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        channels, height, width = (int(side) for side in features.shape[1:])
        groups = features.reshape(-1, GROUPS, channels // GROUPS, height, width)
        return groups.transpose(1, 2).reshape(-1, channels, height, width)


class Unit(nn.Module):
    """PGconv, Shuffle, Dwconv, Pconv, then GAP, FC, FC and Scale, beside a shortcut."""

    def __init__(self, inputs: int, inner: int, outputs: int) -> None:
        super().__init__()
        self.pgconv = conv_block(inputs, inner, 1, groups=GROUPS)
        self.shuffle = Shuffle()
        self.dwconv = conv_block(inner, inner, groups=inner, relu=False)
        self.pconv = conv_block(inner, outputs, 1, groups=GROUPS, relu=False)
        self.excite = nn.Sequential(
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(outputs, outputs // SQUEEZE),
            nn.ReLU(),
            nn.Linear(outputs // SQUEEZE, outputs),
            nn.Sigmoid(),
        )
        self.shortcut = (
            nn.Identity() if inputs == outputs else conv_block(inputs, outputs, 1, relu=False)
        )

    def forward(self, features: Tensor) -> Tensor:
        branch = self.pconv(self.dwconv(self.shuffle(self.pgconv(features))))
        return torch.relu(branch * self.excite(branch)[:, :, None, None] + self.shortcut(features))


class TableOneNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: OrderedDict[str, nn.Module] = OrderedDict(
            image=patch_normalise(), input=conv_block(3, 64)
        )
        width = 64
        for number, (repeats, inner, outputs) in enumerate(MODULES, 1):
            units = (Unit(outputs if index else width, inner, outputs) for index in range(repeats))
            layers[f"module{number}"] = nn.Sequential(*units)
            width = outputs
        layers["output"] = nn.Conv2d(width, 2, 64)
        self.layers = nn.Sequential(layers)

    def forward(self, pixels: Tensor) -> Tensor:
        """The sigmoid of this logit is the softmax of the two outputs, for class 1: waterline."""
        scores: Tensor = self.layers(pixels).flatten(1) * OUTPUT_GAIN
        return scores[:, 1] - scores[:, 0]
