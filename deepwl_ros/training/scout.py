"""The scout: a small whole-frame network that finds the water, and its lessons."""

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from deepwl_ros.detection.imaging import Array
from deepwl_ros.errors import InputError
from deepwl_ros.training.augment import random_light, random_view
from deepwl_ros.training.floats import add_floats
from deepwl_ros.training.frames import TrainingFrames, load_frames
from deepwl_ros.training.job import Job
from deepwl_ros.training.layers import Normalise, conv_block, double
from deepwl_ros.training.loop import adamw, descend, fit, schedule

BACKBONE = "mobilenetv3_large_100.ra_in1k"
INPUT_SIZE = (384, 256)
FRAME_SCALE = 0.4
# Most steps see only a band of rows about the line: 60% more frames in the same time.
BAND_ROWS = 160
BAND_SHARE = 0.7
FLOATS_FROM = 0.78  # late, so that what the scout knows of water comes from real frames
NEAR_LINE_WEIGHT = 9.0
STEPS, BATCH = 11_000, 12


class Scout(nn.Module):
    """BGR bytes to water logits at a quarter of the size."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained)
        stem, blocks = (
            backbone.get_submodule("conv_stem"),
            list(backbone.get_submodule("blocks").children()),
        )
        stem.get_parameter("weight").data = stem.get_parameter("weight").data.flip(1)  # RGB to BGR
        self.normalise = Normalise((103.53, 116.28, 123.675), (57.375, 57.12, 58.395))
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

    def train(self, mode: bool = True) -> "Scout":
        super().train(mode)
        self.early.eval()
        return self

    def forward(self, pixels: Tensor) -> Tensor:
        skips = [self.early(self.normalise(pixels))]
        for stage in self.stages:
            skips.append(stage(skips[-1]))
        deepest = skips.pop()
        features = self.top(deepest) * self.gate(deepest)
        for lateral, merge in zip(self.laterals, self.merges, strict=True):
            features = merge(double(features) + lateral(skips.pop()))
        logits: Tensor = self.head(features)
        return logits


def scout_batch(
    frames: TrainingFrames, count: int, progress: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    views = []
    for _ in range(count):
        image, mask = random_view(*frames.draw(rng), INPUT_SIZE, rng)
        if progress >= FLOATS_FROM and rng.random() < 0.3:
            add_floats(image, mask, rng)
        rows = _band(mask, rng) if progress < BAND_SHARE else slice(None)
        views.append((random_light(image[rows], rng), mask[rows]))
    images, masks = (np.stack(part) for part in zip(*views, strict=True))
    if progress < BAND_SHARE:
        # A strip of another frame stops the scout from knowing a bank by its site.
        for index in np.flatnonzero(rng.random(count) < 0.25):
            cut = int(rng.uniform(0.25, 0.75) * INPUT_SIZE[0])
            images[index, :, :cut], masks[index, :, :cut] = (
                part[:, :cut] for part in views[index - 1]
            )
    return images, masks


def _band(mask: Array, rng: np.random.Generator) -> slice:
    line_rows = np.nonzero(np.diff(mask[:, ::8] > 127, axis=0))[0]
    middle = rng.choice(line_rows) if line_rows.size else rng.integers(len(mask))
    top = int(np.clip(middle - BAND_ROWS * rng.uniform(0.15, 0.85), 0, len(mask) - BAND_ROWS))
    return slice(top, top + BAND_ROWS)


def scout_loss(logits: Tensor, masks: Array) -> Tensor:
    """Cross-entropy at half size, weighted towards the pixels near the line."""
    halves = [
        cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for mask in masks
    ]
    reach = np.ones((7, 7), np.uint8)
    near = np.stack([cv2.morphologyEx(half, cv2.MORPH_GRADIENT, reach) > 127 for half in halves])
    water, weight = (
        torch.as_tensor(values[:, None], dtype=torch.float32, device=logits.device)
        for values in (np.stack(halves) / 255, np.where(near, NEAR_LINE_WEIGHT, 1.0))
    )
    return functional.binary_cross_entropy_with_logits(double(logits), water, weight)


def train_scout(job: Job) -> None:
    frames = load_frames(job.sites, FRAME_SCALE)
    run = job.run("scout", job.scaled(STEPS), network="scout", batch_size=BATCH)
    try:
        scout = job.build(lambda: Scout(pretrained=not run.checkpoint.exists()))
    except OSError as error:
        raise InputError(
            f"cannot download timm/{BACKBONE}; connect to huggingface.co once"
        ) from error
    decoder = [p for name, p in scout.named_parameters() if not name.startswith("stages")]
    optimiser = adamw((list(scout.stages.parameters()), 7e-4), (decoder, 2e-3))

    def step(index: int, rng: np.random.Generator) -> float:
        images, masks = scout_batch(frames, BATCH, index / run.steps, rng)
        schedule(optimiser, index, run.steps)
        return descend(optimiser, scout_loss(scout(job.tensor(images)), masks))

    fit(run, scout, [optimiser], step)
