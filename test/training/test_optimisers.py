import pytest
import torch
from torch import nn

from deepwl_ros.training.optimisers import Muon, adamw, optimizer_step, orthogonalised, schedule


def network():
    torch.manual_seed(0)
    layers = nn.Conv2d(4, 8, 3), nn.Conv2d(8, 8, 3, groups=8), nn.Conv2d(8, 2, 1)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def losses(model, optimiser, steps):
    pictures = torch.randn(8, 4, 8, 8, generator=torch.Generator().manual_seed(1))
    target, found = pictures[:, :2, 2:-2, 2:-2], []
    for index in steps:
        schedule(optimiser, index, 60)
        found.append(optimizer_step(optimiser, (model(pictures) - target).square().mean()))
    return found


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_weak_and_strong_directions_come_out_about_equal(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    evened = orthogonalised(left * torch.logspace(0, -2, 8) @ right)
    strengths = (left.T @ evened @ right.T).diagonal()
    assert strengths.min() > 0.6 and strengths.max() < 1.25


def test_muon_moves_every_kind_of_weight_and_learns():
    model = network()
    found = losses(model, Muon((list(model.parameters()), 0.05)), range(60))
    assert found[-1] < found[0] / 20
    for before, after in zip(network().parameters(), model.parameters(), strict=True):
        assert not torch.allclose(before, after)


@pytest.mark.parametrize("first", [Muon, adamw])
def test_muon_resumes_a_checkpoint_of_either_optimiser(first):
    model = network()
    begun, resumed = (make((list(model.parameters()), 0.05)) for make in (first, Muon))
    before = losses(model, begun, range(20))
    resumed.load_state_dict(begun.state_dict())
    found = losses(model, resumed, range(20, 60))
    assert found[-1] < before[-1] / 2
    if first is Muon:
        unbroken = network()
        assert found == losses(unbroken, Muon((list(unbroken.parameters()), 0.05)), range(60))[20:]
