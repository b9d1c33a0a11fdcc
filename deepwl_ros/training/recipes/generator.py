"""WLgenerateNet (the paper's section 2.2): a GAN from 100 numbers of noise to waterline patches."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.training.job import Job
from deepwl_ros.training.loop import fit
from deepwl_ros.training.optimisers import optimizer_step

NOISE = 100
WIDTHS = (128, 64, 32, 16)  # at 4, 8, 16 and 32 pixels
STEPS, BATCH, RATE = 3000, 32, 4e-4
RAREST_ACCEPTED = 1 / 200


class WLgenerateNet(nn.Module):
    """G grows by resizing, as transposed convolutions leave a grid that gives its patches away.

    D has no batch norm, so that it judges each patch alone.
    """

    def __init__(self) -> None:
        super().__init__()
        up: list[nn.Module] = [nn.Linear(NOISE, WIDTHS[0] * 16), nn.Unflatten(1, (WIDTHS[0], 4, 4))]
        down: list[nn.Module] = [nn.Flatten(), nn.Linear(WIDTHS[0] * 16, 1)]
        for wide, narrow in pairwise((*WIDTHS, 3)):
            up += [
                nn.BatchNorm2d(wide),
                nn.LeakyReLU(0.2),
                nn.Conv2d(wide, narrow, 3, padding=1, padding_mode="replicate"),
                nn.Upsample(scale_factor=2, mode="bilinear"),
            ]
            down = [nn.Conv2d(narrow, wide, 4, 2, 1), nn.LeakyReLU(0.2), *down]
        self.generator = nn.Sequential(*up, nn.Tanh())
        self.discriminator = nn.Sequential(*down)


def _noise(job: Job, count: int, rng: np.random.Generator) -> Tensor:
    return job.tensor(rng.standard_normal((count, NOISE), np.float32))


def _real(job: Job, positives: Array, count: int, rng: np.random.Generator) -> Tensor:
    chosen = job.tensor(positives[rng.integers(len(positives), size=count)])
    return chosen.permute(0, 3, 1, 2) / 127.5 - 1


@torch.no_grad()
def _centre_discriminator(job: Job, gan: WLgenerateNet, positives: Array) -> None:
    """D's bias swings from step to step. Set it where D errs as often on real as on fake."""
    rng = np.random.default_rng([job.seed, 0, 5])
    both = torch.cat([_real(job, positives, 256, rng), gan.generator(_noise(job, 256, rng))])
    gan.discriminator[-1].get_parameter("bias").sub_(gan.discriminator(both).median())


def train_generator(job: Job, positives: Array) -> WLgenerateNet:
    """Equation 2. G maximises log D(G(z)), which has the same optimum and does not saturate."""
    gan = job.build(WLgenerateNet)
    run = job.run(
        "wlgeneratenet",
        job.scaled(STEPS),
        network="generator",
        patches=len(positives),
        **job.fields,
    )
    for_g, for_d = (
        torch.optim.Adam(part.parameters(), RATE, (0.5, 0.999), fused=True)
        for part in (gan.generator, gan.discriminator)
    )

    def step(_: int, rng: np.random.Generator) -> float:
        real = _real(job, positives, BATCH, rng)
        fake = gan.generator(_noise(job, BATCH, rng))
        on_real, on_fake = gan.discriminator(torch.cat([real, fake.detach()])).split(BATCH)
        optimizer_step(for_d, (functional.softplus(-on_real) + functional.softplus(on_fake)).mean())
        return optimizer_step(for_g, functional.softplus(-gan.discriminator(fake)).mean())

    fit(run, gan, [for_g, for_d], step)
    _centre_discriminator(job, gan, positives)
    return gan


@torch.no_grad()
def generate(job: Job, gan: WLgenerateNet, count: int) -> Array:
    """`count` BGR patches, each of which the discriminator takes for real."""
    rng = np.random.default_rng([job.seed, 0, 3])
    kept: list[Array] = []
    drawn = 0
    while len(kept) < count:
        if drawn > (len(kept) + 50) / RAREST_ACCEPTED:
            raise InputError(
                f"the discriminator accepts only {len(kept)} of {drawn} generated patches; "
                "train again with another --length or --seed"
            )
        fake = gan.generator(_noise(job, 256, rng))
        accepted = fake[gan.discriminator(fake)[:, 0] > 0]
        kept.extend(((accepted + 1) * 127.5).round().byte().permute(0, 2, 3, 1).cpu().numpy())
        drawn += len(fake)
    return np.stack(kept[:count])


def contact_sheet(patches: Array, columns: int) -> Array:
    framed = np.pad(patches, ((0, 0), (1, 1), (1, 1), (0, 0)), constant_values=255)
    return np.vstack(
        [np.hstack(list(row)) for row in framed.reshape(-1, columns, *framed.shape[1:])]
    )
