"""The segmentation network that the benchmark runs beside ours."""

import numpy as np
import onnx
import torch
from torchvision.models.segmentation import lraspp_mobilenet_v3_large

from deepwl_ros.core.imaging import Array
from deepwl_ros.training.export import to_onnx


def export_lraspp() -> tuple[onnx.ModelProto, dict[str, Array]]:
    """LR-ASPP MobileNetV3-Large at 512x384 with two classes, and an input to time it on."""
    torch.manual_seed(0)
    network = lraspp_mobilenet_v3_large(weights=None, weights_backbone=None, num_classes=2)
    pictures = np.random.default_rng(0).standard_normal((2, 3, 384, 512), np.float32)
    # With untrained norms the activations sink into denormals, which would slow it unfairly.
    torch.optim.swa_utils.update_bn([torch.from_numpy(pictures)], network)
    inputs = {"pixels": pictures[:1]}
    return to_onnx(network, inputs, ["classes"], batched=False), inputs
