"""The compact WLdetectNets: strided and dense, because that is what runs fast on a CPU."""

import torch
from torch import Tensor, nn

from deepwl_ros.training.networks.layers import conv_block, double, patch_normalise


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


class LocalContrast(nn.Module):
    """Stretches each patch by its middle, as a waterline often lies in the shade of its bank."""

    def forward(self, pixels: Tensor) -> Tensor:
        colours = pixels.permute(0, 3, 1, 2).float()
        middle = colours[..., 16:48, 16:48]
        mean = middle.mean((2, 3), keepdim=True)
        spread = (middle - mean).abs().mean((1, 2, 3), keepdim=True) + 4
        return torch.tanh((colours - mean) * (0.4 / spread))


class CompactRefiner(nn.Module):
    """With the scout's evidence: logits of crossing, and of water and nearness for each cell.

    A checkpoint's recipe says whether its first layers are the `fine` ones.
    """

    def __init__(self, fine: bool) -> None:
        super().__init__()
        if fine:
            edges = conv_block(3, 16, 4, stride=2), conv_block(16, 32, stride=2, relu=False)
            self.colours = nn.Sequential(LocalContrast(), *edges)
        else:
            self.colours = nn.Sequential(patch_normalise(), conv_block(3, 32, 6, 4, relu=False))
        self.hints = nn.Conv2d(1, 32, 2, stride=2, bias=False)
        self.down = nn.Sequential(conv_block(32, 32, stride=2), conv_block(32, 32))
        self.whole = nn.Sequential(
            conv_block(32, 48, stride=2), nn.Flatten(), nn.Linear(48 * 4 * 4, 64), nn.ReLU()
        )
        self.crossing = nn.Linear(64, 1)
        self.context = nn.Linear(64, 32)
        self.middle = conv_block(32, 32, padding=0)
        self.up = nn.Sequential(
            conv_block(32, 24, padding=0),
            conv_block(24, 24, padding=0),
            nn.Conv2d(24, 2 * 2 * 2, 1),
            nn.PixelShuffle(2),
        )

    def forward(self, pixels: Tensor, evidence: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        at16 = torch.relu(self.colours(pixels) + self.hints(evidence[:, None] / 4))
        at8 = self.down(at16)
        whole = self.whole(at8)
        # Unpadded convolutions narrow the view to the recognizing field, the only part decoded.
        at6 = self.middle(at8 + self.context(whole)[:, :, None, None])
        field = self.up(double(at6) + at16[..., 2:-2, 2:-2])
        return self.crossing(whole)[:, 0], evidence[:, 8:-8, 8:-8] + 2 * field[:, 0], field[:, 1]
