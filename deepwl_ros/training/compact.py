"""The compact WLdetectNets: strided and dense, because that is what runs fast on a CPU."""

import torch
from torch import Tensor, nn

from deepwl_ros.training.layers import conv_block, double, patch_normalise


class CompactClassifier(nn.Module):
    """RGB only: the logit that the waterline crosses the recognizing field."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            patch_normalise(),
            conv_block(3, 16, 4, stride=4),
            conv_block(16, 24, stride=2),
            conv_block(24, 32),
            conv_block(32, 48, stride=2),
            conv_block(48, 48),
            nn.Flatten(),
            nn.Linear(48 * 4 * 4, 48),
            nn.ReLU(),
            nn.Linear(48, 1),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.layers(pixels)
        return logits[:, 0]


class CompactRefiner(nn.Module):
    """With the scout's evidence: logits of crossing, and of water and nearness for each cell."""

    def __init__(self) -> None:
        super().__init__()
        self.colours = nn.Sequential(patch_normalise(), conv_block(3, 16, 4, stride=2, relu=False))
        self.hints = conv_block(1, 16, 1, relu=False)
        self.down16 = conv_block(16, 16, 4, stride=2)
        self.down8 = nn.Sequential(conv_block(16, 32, 4, stride=2), conv_block(32, 32))
        self.whole = nn.Sequential(
            conv_block(32, 48, stride=2), nn.Flatten(), nn.Linear(48 * 4 * 4, 64), nn.ReLU()
        )
        self.crossing = nn.Linear(64, 1)
        self.context = nn.Linear(64, 32 * 4 * 4)
        self.up8 = conv_block(32, 16)
        self.up16 = conv_block(16, 16)
        self.up32 = nn.Sequential(conv_block(16, 8), nn.Conv2d(8, 2, 1))

    def forward(self, pixels: Tensor, evidence: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        at32 = torch.relu(self.colours(pixels) + self.hints(evidence[:, None]))
        at16 = self.down16(at32)
        at8 = self.down8(at16)
        whole = self.whole(at8)
        # Only the recognizing field is decoded: a quarter of the work.
        field = self.up8(_centre(at8) + self.context(whole).view(-1, 32, 4, 4))
        field = self.up16(double(field) + _centre(at16))
        field = self.up32(double(field) + _centre(at32))
        return self.crossing(whole)[:, 0], _centre(evidence) + 2 * field[:, 0], field[:, 1]


def _centre(features: Tensor) -> Tensor:
    margin = int(features.shape[-1]) // 4
    return features[..., margin:-margin, margin:-margin]
