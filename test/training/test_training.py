import cv2
import numpy as np
import pytest
import torch
from support import refusal, write_site

from deepwl_ros import InputError
from deepwl_ros.io.labels.sites import find_sites
from deepwl_ros.training import export, loop, optimisers
from deepwl_ros.training.checkpoint import load_checkpoint
from deepwl_ros.training.data.patches import PatchCutter, crosses
from deepwl_ros.training.job import Job
from deepwl_ros.training.recipes import classifier, generator

NAME = "wldetectnet_exhaustive.pt"


@pytest.fixture(scope="module")
def cutter(site):
    return PatchCutter(find_sites(site), 60, 30)


def job_for(site, output, **changes):
    return Job(
        find_sites(site), output, **{"length": 6 / classifier.STEPS, "device": "cpu", **changes}
    )


def test_an_interrupted_run_resumes_to_the_weights_of_an_unbroken_one(
    site, cutter, tmp_path, monkeypatch
):
    unbroken = classifier.train_classifier(job_for(site, tmp_path / "a"), cutter)

    def interrupt(optimiser, index, steps):
        if index == 3:
            raise KeyboardInterrupt
        optimisers.schedule(optimiser, index, steps)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(classifier, "schedule", interrupt)
        classifier.train_classifier(job_for(site, tmp_path / "b"), cutter)
    assert len(load_checkpoint(tmp_path / "b" / NAME)["losses"]) == 3
    resumed = classifier.train_classifier(job_for(site, tmp_path / "b"), cutter)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_another_recipe_does_not_overwrite_a_run(site, cutter, tmp_path):
    classifier.train_classifier(job_for(site, tmp_path), cutter)
    before = (tmp_path / NAME).read_bytes()
    with pytest.raises(InputError, match="started with seed 0, not 1"):
        classifier.train_classifier(job_for(site, tmp_path, seed=1), cutter)
    assert (tmp_path / NAME).read_bytes() == before


def test_export_writes_nothing_when_onnx_and_torch_disagree(site, cutter, tmp_path):
    classifier.train_classifier(job_for(site, tmp_path), cutter)
    saved = load_checkpoint(tmp_path / NAME)
    saved["network"]["layers.9.bias"][:] = torch.nan
    torch.save(saved, tmp_path / NAME)
    with pytest.raises(InputError, match="ONNX and torch differ"):
        export.export(tmp_path / NAME, tmp_path / "model.onnx")
    assert not (tmp_path / "model.onnx").exists()


@pytest.mark.parametrize("contents", [b"", b"text", b"PK\x03\x04 cut short"])
def test_what_is_not_a_checkpoint_is_refused(tmp_path, contents):
    (tmp_path / NAME).write_bytes(contents)
    with pytest.raises(InputError, match="not a whole deepwl checkpoint"):
        load_checkpoint(tmp_path / NAME)


def test_patches_are_positive_when_the_line_crosses_the_recognizing_field(tmp_path):
    site = write_site(tmp_path, [0], (1440, 1080))
    (site / "images" / "0.png").write_bytes((site / "masks" / "0.png").read_bytes())
    cutter, rng = PatchCutter(find_sites(site), 60, 20), np.random.default_rng(0)
    positives, negatives = (cutter.cut(200, label, rng)[..., 0] for label in (True, False))
    assert crosses(positives, 24).all() and not crosses(negatives, 20).any()
    assert crosses(negatives, 64).mean() > 0.1, "near misses"


def test_only_patches_that_the_discriminator_accepts_are_kept(site, tmp_path):
    job = job_for(site, tmp_path)
    gan = job.build(generator.WLgenerateNet).eval()
    judge = gan.discriminator[-1]
    with torch.no_grad():
        gan.generator[0].weight *= 100
        scores = gan.discriminator(gan.generator(torch.randn(200, 100)))
        judge.bias -= scores.median()
        kept = generator.generate(job, gan, 50)
        predictions = gan.discriminator(torch.from_numpy(kept).permute(0, 3, 1, 2) / 127.5 - 1)
    assert kept.shape == (50, 64, 64, 3)
    assert predictions.min() > -0.1 * scores.std(), "but for rounding to bytes"


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (None, "no masks"),
        (np.zeros((120, 160), np.uint8), "is 160x120 but its image is 320x240"),
        (np.zeros((240, 320), np.uint8), "no positive patch"),
    ],
)
@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_bad_data_is_named_before_training_starts(tmp_path, recipe, mask, cause):
    path = write_site(tmp_path / "site", [0]) / "masks" / "0.png"
    path.unlink()
    if mask is not None:
        cv2.imwrite(str(path), mask)
    assert cause in refusal(
        "deepwl", "train", tmp_path / "site", "-o", tmp_path / "run", "--recipe", recipe
    )
    assert not (tmp_path / "run").exists()
