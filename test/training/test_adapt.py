import re
import subprocess

import cv2
import numpy as np
import pytest
import torch
from support import camera_frames, deepwl, refusal, river, write_bag, write_site

from deepwl_ros import Detector, Settings
from deepwl_ros.detection.model import ScoutModel, WLdetectNetModel
from deepwl_ros.detection.peepholes import cut
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.training.checkpoint import save_checkpoint
from deepwl_ros.training.data.frames import load_mixture
from deepwl_ros.training.export import export
from deepwl_ros.training.job import Job
from deepwl_ros.training.networks.compact import CompactRefiner
from deepwl_ros.training.networks.folding import fold_norms
from deepwl_ros.training.networks.scout import MOBILENET_V3, Scout
from deepwl_ros.training.readback import read_refiner, read_scout
from deepwl_ros.training.recipes.adapt import blend_for, with_lessons

SHIPPED = ScoutModel(Settings())
RECIPE = SHIPPED.metadata["recipe"]


def exported(folder, network, /, **recipe):
    save_checkpoint(
        folder / "a.pt", {"recipe": recipe, "network": network.state_dict(), "losses": []}
    )
    export(folder / "a.pt", folder / "a.onnx")
    return folder / "a.onnx"


def moved_masks(site, rows):
    for path in (site / "masks").iterdir():
        mask = cv2.imread(str(path))
        cv2.imwrite(str(path), mask[(np.arange(len(mask)) + rows).clip(0, len(mask) - 1)])
    return site


def test_the_shipped_scout_survives_the_round_trip_through_torch(tmp_path):
    again = ScoutModel(
        Settings(
            scout_model=exported(tmp_path, read_scout(SHIPPED), **RECIPE | {"network": "scout"})
        )
    )
    for image in camera_frames():
        np.testing.assert_allclose(
            again.water_logits(image), SHIPPED.water_logits(image), atol=2e-3
        )


def test_the_shipped_wldetectnet_survives_the_round_trip_through_torch(tmp_path, detector):
    model = detector.model
    again = WLdetectNetModel(
        Settings(detect_model=exported(tmp_path, read_refiner(model), **model.metadata["recipe"]))
    )
    patches = cut(camera_frames()[0], np.array([[100, 200], [300, 330]]), 64)
    evidence = np.tile(np.linspace(-6, 6, 32, dtype=np.float32)[:, None], (2, 1, 32))
    np.testing.assert_allclose(
        *(each.predict(patches, evidence).water for each in (model, again)), atol=2e-3
    )


def test_checkpoints_with_the_first_releases_recipes_still_export_and_run(tmp_path):
    wide = exported(tmp_path / "scout", Scout(MOBILENET_V3), network="scout")
    fields = {"observing_field": 128, "recognizing_field": 64}
    refiner = exported(
        tmp_path / "refiner", CompactRefiner(fine=False), network="refiner", **fields
    )
    shapes = CompactRefiner(fine=False).state_dict().values()
    assert (len(shapes), sum(each.numel() for each in shapes)) == (53, 109_618), "as stored"
    assert Detector(detect_model=refiner).detect(camera_frames()[-1]).peepholes.size
    assert read_scout(ScoutModel(Settings(scout_model=wide)))


def test_a_pruned_scout_of_the_first_release_keeps_its_shape_and_reads_back(tmp_path):
    pruned = Scout(MOBILENET_V3, width=0.4)
    assert sum(each.numel() for each in pruned.parameters()) == 1_194_609, "as stored"
    stored = exported(tmp_path, pruned, network="scout", width=0.4)
    assert read_scout(ScoutModel(Settings(scout_model=stored)))


def test_a_scout_stored_with_its_distillation_layers_still_exports(tmp_path):
    student = torch.nn.ModuleDict({"scout": read_scout(SHIPPED), "guess": torch.nn.Linear(1, 1)})
    again = ScoutModel(
        Settings(scout_model=exported(tmp_path, student, **RECIPE | {"network": "student"}))
    )
    image = camera_frames()[0]
    np.testing.assert_allclose(again.water_logits(image), SHIPPED.water_logits(image), atol=2e-3)


def test_folding_the_norms_changes_neither_the_logits_nor_their_gradients():
    images = torch.from_numpy(cv2.resize(camera_frames()[0], (160, 128))[None])
    plain, folded = read_scout(SHIPPED), read_scout(SHIPPED)
    fold_norms(folded, images)
    logits = [plain(images), folded.train()(images)]
    torch.testing.assert_close(*logits, atol=1e-3, rtol=1e-3)
    for each in logits:
        each.square().mean().backward()
    pairs = zip(plain.parameters(), folded.parameters(), strict=True)
    learning = [(ours.grad, theirs.grad) for theirs, ours in pairs if ours.requires_grad]
    assert len(learning) > 100
    for ours, theirs in learning:
        assert (ours - theirs).norm() <= 0.02 * theirs.norm() + 1e-5


def test_adapting_learns_a_sites_own_line_and_says_when_it_has_not(tmp_path):
    site, mine = moved_masks(write_site(tmp_path / "site", range(8)), 6), tmp_path / "mine"
    printed = deepwl("adapt", site, "-o", mine, "--length", 0.25)
    before, after = map(float, re.search(r"from (\S+) to (\S+) on 2 held-out", printed).groups())
    assert after > before + 0.3
    assert sorted(path.name for path in mine.iterdir()) == [
        "report.html",
        "scout.onnx",
        "wldetectnet_guided.onnx",
    ]
    assert "never overwritten" in refusal("deepwl", "adapt", site, "-o", mine)
    assert "both learnt from and checked on" in refusal(
        "deepwl", "adapt", site, "-o", tmp_path / "b", "--check", site
    )

    true = write_site(tmp_path / "true", [20, 21])
    command = ["deepwl", "adapt", site, "-o", tmp_path / "c", "--check", true, "--length", "0.15"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 2 and "is worse" in run.stderr


def test_a_recording_needs_no_labels_and_its_report_claims_only_agreement(tmp_path):
    frames = [river(seed=seed)[0] for seed in range(5)]
    bag, mine = write_bag(tmp_path / "<b>trip", "mcap", {"/cam": frames}), tmp_path / "mine"
    command = ["deepwl", "adapt", bag, "-o", mine, "--length", "0.01"]
    run = subprocess.run(command, capture_output=True, text=True)
    said = re.search(r"with the teacher went from (\S+) to (\S+)", run.stdout + run.stderr)
    before, after = map(float, said.groups())
    assert run.returncode == (2 if after < before - 0.02 else 0)
    report = (mine / "report.html").read_text()
    assert report.count("<img") == 10 and "not accuracy" in report
    assert "F1" not in re.sub("<[^>]*>", "", report)
    adapted = ScoutModel(Settings(scout_model=mine / "scout.onnx"))
    assert (adapted.water_logits(frames[0]) != SHIPPED.water_logits(frames[0])).any()

    still = write_bag(tmp_path / "still", "mcap", {"/cam": [frames[0]] * 5})
    assert "only 1 usable frame" in refusal("deepwl", "adapt", still, "-o", tmp_path / "b")


def test_a_corrected_frame_is_drawn_more_often_than_one_of_the_teachers(site, tmp_path):
    job = with_lessons(Job(find_sites(site), tmp_path), [river(seed=30)] * 2, tmp_path)
    weights = np.diff(load_mixture(job, 0.5).cumulative_weights, prepend=0)
    assert weights[0] == pytest.approx(3 * weights[-1])


def test_the_weights_hardly_move_where_nobody_has_anything_to_correct():
    agreed, disputed = (blend_for(share, has_corrections=False) for share in (0.001, 0.1))
    assert agreed < 0.15 < blend_for(0.001, has_corrections=True) <= disputed < 1


def test_calibrating_changes_confidences_and_no_line(tmp_path, detector):
    write_site(tmp_path / "clear", [2, 3], (640, 480))
    # Where the picture is blurred, and so less sure, the masks are wrong too.
    blurred = moved_masks(write_site(tmp_path / "blurred", [0, 1], (640, 480)), 20)
    for path in (blurred / "images").iterdir():
        cv2.imwrite(str(path), cv2.GaussianBlur(cv2.imread(str(path)), (0, 0), 4))
    deepwl("calibrate", tmp_path, "-o", tmp_path / "new.onnx")
    image = camera_frames()[-1]
    old, new = detector.detect(image), Detector(detect_model=tmp_path / "new.onnx").detect(image)
    np.testing.assert_array_equal(new.polylines[0].points, old.polylines[0].points)
    assert abs(new.confidence - old.confidence) > 0.01
