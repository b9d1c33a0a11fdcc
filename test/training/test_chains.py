"""Tiny runs of the real commands. Drawn scenes show that a network learns, not how well."""

import json

import cv2
import numpy as np
import torch
from support import deepwl, points_of, river, write_site

from deepwl_ros import Detector, Settings
from deepwl_ros.detection.model import SHIPPED_MODELS, ScoutModel, WLdetectNetModel, open_session
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.second_opinion import water_of
from deepwl_ros.training.job import Job
from deepwl_ros.training.networks.teacher import Backbone
from deepwl_ros.training.recipes.scouting import train_scout

SMALL_STEPS = ("--batch-size", 2)


def test_train_generate_train_export_detect_learns_the_line(site, tmp_path):
    unseen = write_site(tmp_path / "unseen", [20, 21])
    run = [site, "--output", tmp_path, "--length", 0.04, "--samples", 0.5]
    deepwl("train", *run, "--recipe", "paper-stage1")
    deepwl("generate", *run)
    sheet = cv2.imread(str(tmp_path / "wlgeneratenet.png"))
    assert sheet.shape == (8 * 66, 16 * 66, 3)
    patches = sheet.reshape(8, 66, 16, 66, 3)[:, 1:-1, :, 1:-1].astype(float)
    assert patches[:, :32].mean() > patches[:, 32:].mean() + 5, "the bank is lighter than the water"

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


def test_the_guided_recipe_makes_a_pair_that_finds_the_line(site, tmp_path, monkeypatch):
    # After 48 steps a scout is sure of nothing, so all of its water would count as faint land.
    monkeypatch.setattr("deepwl_ros.detection.guided.FAINT_CAUTION", 0)
    deepwl("train", site, "--output", tmp_path, "--length", 0.003)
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


def test_the_shipped_pair_learns_further_from_what_the_teacher_labels(site, tmp_path):
    unlabelled = write_site(tmp_path / "unlabelled", [30, 31]) / "images"
    boxed, run = write_site(tmp_path / "boxed", [32]), tmp_path / "run"
    (boxed / "boxes.csv").write_text("stem,class,x0,y0,x1,y1\n32,buoy,100,200,130,230\n")
    land = tmp_path / "land"
    land.mkdir()
    cv2.imwrite(str(land / "bank.png"), river()[0][:150])
    sources = ["--unlabelled", unlabelled, "--boxes", boxed, "--land", land]
    deepwl("train", site, "-o", run, "--length", 0.0003, "--start", SHIPPED_MODELS, *sources)

    recipe = torch.load(run / "scout.pt")["recipe"]
    assert recipe["shares"] == {"model_labelled_boxes": 0.12, "model_labelled_recordings": 0.04}
    assert "model_labelled_recordings (2)" in recipe["sites"] and recipe["land"] == 1
    assert not cv2.imread(str(run / "model_labelled_boxes/masks/00000.png"))[205:225, 105:125].any()
    deepwl("export", run)
    tuned = Detector(scout_model=run / "scout.onnx", detect_model=run / "wldetectnet_guided.onnx")
    image, water = river(seed=20)
    assert Truth(water).score(points_of(tuned.detect(image)), tolerance=40).recall > 0.8
    assert (tuned.scout.water_logits(image) != Detector().scout.water_logits(image)).any()


def test_a_new_teacher_head_learns_where_the_water_is(site, tmp_path):
    deepwl("train", site, "-o", tmp_path, "--recipe", "teacher", "--length", 0.012, *SMALL_STEPS)
    deepwl("export", tmp_path)
    image, water = river(seed=20)
    features = Backbone()(torch.tensor(image[None])).numpy()
    head = open_session(str(tmp_path / "teacher_head.onnx"), Settings())
    (logits,) = head.run(None, {"features": features})
    assert (water_of(logits[0, 0], image) == water).mean() > 0.8


def test_a_distilled_scout_exports_without_the_layers_that_taught_it(site, tmp_path):
    job = Job(find_sites(site), tmp_path, length=0.0002, batch_size=2)
    train_scout(job, distil=True)
    assert any("mimic" in name for name in torch.load(tmp_path / "scout.pt")["network"])
    deepwl("export", tmp_path)
    scout = ScoutModel(Settings(scout_model=tmp_path / "scout.onnx"))
    assert scout.water_logits(river()[0]).shape == (96, 80)
