import pytest
import torch
from torch import nn

from deepwl_ros.training.networks.table1 import Shuffle, TableOneNet

# Table I's rows: name, repeats, PGconv and Dwconv width, output width, convolution on the shortcut.
TABLE = [
    ("module1", 8, 32, 64, False),
    ("module2", 1, 64, 128, True),
    ("module3", 3, 64, 128, False),
    ("module4", 1, 128, 256, True),
    ("module5", 3, 128, 256, False),
]


@pytest.fixture(scope="module")
def traced():
    """The network, and the output shape of each of its parts."""
    network, shapes = TableOneNet().eval(), {}
    for module in network.modules():
        module.register_forward_hook(
            lambda part, _, output: shapes.update({part: tuple(output.shape[1:])})
        )
    with torch.no_grad():
        network(torch.zeros(1, 64, 64, 3, dtype=torch.uint8))
    return network, shapes


def test_each_layer_has_the_shape_in_the_table(traced):
    network, shapes = traced

    def described(conv):
        assert conv.stride == (1, 1)
        return conv.kernel_size, conv.groups, shapes[conv]

    layers = network.layers
    assert [name for name, _ in layers.named_children()] == [
        "image",
        "input",
        *(row[0] for row in TABLE),
        "output",
    ]
    assert shapes[layers.image] == (3, 64, 64)
    assert described(layers.input[0]) == ((3, 3), 1, (64, 64, 64))
    for name, repeats, inner, width, projected in TABLE:
        assert len(layers.get_submodule(name)) == repeats
        for unit in layers.get_submodule(name):
            assert described(unit.pgconv[0]) == ((1, 1), 4, (inner, 64, 64))
            assert shapes[unit.shuffle] == (inner, 64, 64)
            assert described(unit.dwconv[0]) == ((3, 3), inner, (inner, 64, 64))
            assert described(unit.pconv[0]) == ((1, 1), 4, (width, 64, 64))
            assert [type(each) for each in unit.excite[2:]] == [
                nn.Linear,
                nn.ReLU,
                nn.Linear,
                nn.Sigmoid,
            ]
            assert (shapes[unit.excite[0]], shapes[unit.excite]) == ((width, 1, 1), (width,))
            if projected:
                assert described(unit.shortcut[0]) == ((1, 1), 1, (width, 64, 64))
            else:
                assert isinstance(unit.shortcut, nn.Identity)
            assert shapes[unit] == (width, 64, 64)
    assert described(layers.output) == ((64, 64), 1, (2, 1, 1))


def test_the_counts_in_the_docs_are_those_of_the_table(traced):
    network, shapes = traced
    convs = [each for each in network.modules() if isinstance(each, nn.Conv2d)]
    assert len(convs) == 52
    assert round(sum(conv.weight.numel() * shapes[conv][1] ** 2 for conv in convs) / 1e6) == 563
    assert round(sum(each.numel() for each in network.parameters()) / 1e6, 2) == 2.29


def test_shuffle_deals_each_group_to_all_groups():
    assert Shuffle()(torch.arange(8).view(1, 8, 1, 1)).flatten().tolist() == [
        0,
        2,
        4,
        6,
        1,
        3,
        5,
        7,
    ]
