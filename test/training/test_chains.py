"""Tiny runs of the real commands. Drawn scenes show that a network learns, not how well."""

import json

import cv2
import numpy as np
import torch
from support import deepwl, points_of, river, write_site

from deepwl_ros import Detector, Settings
from deepwl_ros.detection.model import ScoutModel, WLdetectNetModel
from deepwl_ros.tools.evaluation.metrics import Truth


def test_train_generate_train_export_detect_learns_the_line(site, tmp_path):
    unseen = write_site(tmp_path / "unseen", [20, 21])
    run = [site, "--output", tmp_path, "--length", 0.04, "--samples", 0.5]
    deepwl("train", *run, "--recipe", "paper-stage1")
    deepwl("generate", *run)
    sheet = cv2.imread(str(tmp_path / "wlgeneratenet.png"))
    assert sheet.shape == (8 * 66, 16 * 66, 3)
    patches = sheet.reshape(8, 66, 16, 66, 3)[:, 1:-1, :, 1:-1].astype(float)
    assert patches[:, :32].mean() > patches[:, 32:].mean() + 10, (
        "the bank is lighter than the water"
    )

    printed = deepwl("train", *run, "--recipe", "paper", "--check", unseen)
    assert float(printed.splitlines()[0].split()[-1]) > 0.7
    stages = [torch.load(tmp_path / f"wldetectnet_stage{stage}.pt") for stage in (1, 2)]
    assert [each["recipe"]["patches"] for each in stages] == [5000 * 0.5, 17000 * 0.5]
    deepwl("export", tmp_path)
    for stage in (1, 2):
        model = tmp_path / f"wldetectnet_stage{stage}.onnx"
        found = json.loads(
            deepwl(
                "detect",
                unseen / "images" / "20.png",
                "--search",
                "exhaustive",
                "--detect-model",
                model,
            )
        )
        lines = [np.array(line["points"]) for line in found["polylines"]]
        assert Truth(river((320, 240), 20)[1]).score(lines, tolerance=20).f1 > 0.6


def test_the_guided_recipe_makes_a_pair_that_finds_the_line(site, tmp_path):
    unlabelled = write_site(tmp_path / "unlabelled", [30, 31]) / "images"
    deepwl("train", site, "--output", tmp_path, "--length", 0.003, "--unlabelled", unlabelled)
    assert torch.load(tmp_path / "scout.pt")["recipe"]["unlabelled"] == 2
    deepwl("export", tmp_path, "--output", tmp_path / "models", "--threshold", 0.05)
    settings = Settings(
        scout_model=tmp_path / "models" / "scout.onnx",
        detect_model=tmp_path / "models" / "wldetectnet_guided.onnx",
    )
    image, water = river(seed=20)
    assert (
        (cv2.resize(ScoutModel(settings).water_logits(image), (640, 480)) > 0) == water
    ).mean() > 0.8
    assert WLdetectNetModel(settings).threshold == 0.05
    assert (
        Truth(water).score(points_of(Detector(settings).detect(image)), tolerance=40).recall > 0.6
    )
