"""The paper's section 3, from labelled sites to a Markdown report."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from deepwl_ros.core.imaging import Array, shrink
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.peepholes import WLpeephole
from deepwl_ros.io.files import replacing
from deepwl_ros.io.writers.overlay import draw_overlay, write_picture
from deepwl_ros.io.writers.tables import table
from deepwl_ros.tools.evaluation import canny
from deepwl_ros.tools.evaluation.metrics import LABELS, Scores, Truth, mean_scores
from deepwl_ros.tools.evaluation.summary import stability_table
from deepwl_ros.tools.scenes.conditions import CONDITIONS, add_fog
from deepwl_ros.training.export import export
from deepwl_ros.training.job import Job
from deepwl_ros.training.paper.plots import plot
from deepwl_ros.training.paper.scans import choose_threshold, perfect_classifier
from deepwl_ros.training.paper.splits import (
    Method,
    Sample,
    Splits,
    detector_method,
    score_sample,
    take_sample,
)
from deepwl_ros.training.recipes.named import train_rgb_classifier

R, S = 60, 30
STRIDES = (30, 20, 15, 10)
RATIOS = {20: "ratio_1_3", 30: "ratio_1_2", 40: "ratio_2_3"}  # by s at r = 60
# Table II's r, s and F1, and the pair from its text.
TABLE_II = (
    (30, 10, 0.685), (30, 15, 0.712), (30, 20, 0.706),
    (48, 16, 0.841), (48, 24, 0.865), (48, 32, 0.858),
    (60, 20, 0.915), (60, 30, 0.943), (60, 40, 0.929),
    (90, 45, 0.835),
)  # fmt: skip
DENSEST_FOG = 2.5


def _train(job: Job, recipe: str, *names: str) -> list[Path]:
    train_rgb_classifier(job, recipe)
    models = [job.output / f"{name}.onnx" for name in names]
    for model in models:
        export(model.with_suffix(".pt"), model)
    return models


class Experiments:
    """Everything is chosen on val, as the object is made. The tables then report test."""

    def __init__(
        self, job: Job, splits: Splits, guided: Detector, frames: int, fog_frames: int
    ) -> None:
        self._job, self._splits, self._guided, self._fog_frames = job, splits, guided, fog_frames
        self._val, self._test = take_sample(splits.val, frames), take_sample(splits.test, frames)
        models = job.output / "models"
        self._models = {
            s: _train(
                replace(job, output=models / name, recognizing_field=s),
                "exhaustive",
                "wldetectnet_exhaustive",
            )[0]
            for s, name in RATIOS.items()
        }
        self._stages = _train(
            replace(job, output=models / "paper"),
            "paper",
            "wldetectnet_stage1",
            "wldetectnet_stage2",
        )

        self._strides = {h: self._tune(self._models[S], S, h) for h in tqdm(STRIDES, "stride")}
        self._h = max(self._strides, key=lambda h: self._strides[h][0])
        self._thresholds = {
            s: (self._strides[self._h] if s == S else self._tune(model, s, self._h))[1]
            for s, model in self._models.items()
        }
        self._cannies = {
            name: max(
                tqdm(list(canny.candidates(preprocessed)), name),
                key=lambda each: score_sample(self._val, each).f1,
            )
            for name, preprocessed in (("Canny", False), ("Canny, preprocessed", True))
        }
        self._methods: dict[str, Method] = {
            **self._cannies,
            "exhaustive": detector_method(self._exhaustive(R, S)),
            "guided": detector_method(guided),
        }

    def _tune(self, model: Path, s: int, h: int) -> tuple[float, float]:
        return choose_threshold(model, WLpeephole(R, s, h), self._val)

    def _exhaustive(self, r: int, s: int) -> Detector:
        at_60 = s * R // r
        return self._scanner(self._models[at_60], self._thresholds[at_60], r)

    def _scanner(self, model: Path, threshold: float, r: int = R) -> Detector:
        return Detector(
            search="exhaustive",
            detect_model=str(model),
            observing_field=r,
            stride=round(self._h * r / R),
            min_confidence=threshold,
        )

    def write_report(self) -> Path:
        sections = {
            "Set-up": self._setup,
            "Whole sites: F1": self._whole_sites,
            "Table II: the scale of WLpeephole": self._table_2,
            "Table III: disturbances": self._table_3,
            "Table IV: stability in fog": self._table_4,
            "One stage against two": self._one_stage_or_two,
        }
        parts = ["# The paper's experiments"]
        for title, section in tqdm(sections.items(), "tables"):
            parts += [f"## {title}", *section()]
        path = self._job.output / "report.md"
        with replacing(path) as draft:
            draft.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
        return path

    def _setup(self) -> list[str]:
        job = self._job
        sites = (
            [split, ", ".join(site.name for site in sites)]
            for split, sites in vars(self._splits).items()
        )
        strides = (
            [h, *best, score_sample(self._val, perfect_classifier(WLpeephole(R, S, h))).f1]
            for h, best in self._strides.items()
        )
        chosen = [
            ["h at r=60", self._h],
            *([f"threshold at s/r={s}/{R}", each] for s, each in self._thresholds.items()),
        ]
        return [
            f"The exhaustive search uses the {job.network} network (length {job.length:g}, "
            f"samples {job.samples:g}, seed {job.seed}). Choices use {sum(map(len, self._val))} "
            f"val frames, and all but the whole sites {sum(map(len, self._test))} test frames. "
            "The tolerance is 10 px of a 1440x1080 frame.",
            table(["split", "sites"], sites),
            table(["h", "val F1", "threshold", "perfect classifier"], strides),
            table(["chosen on val", "value"], [*chosen, *self._cannies.items()]),
        ]

    def _whole_sites(self) -> list[str]:
        methods = self._methods
        header, columns = ["method"], []
        for split, sites in (("val", self._splits.val), ("test", self._splits.test)):
            for site in sites:
                truths = ((frame.image, Truth(frame.water)) for frame in site)
                scores = [[method(*frame) for method in methods.values()] for frame in truths]
                header.append(f"{site.name} ({split})")
                columns.append([mean_scores(each).f1 for each in zip(*scores, strict=True)])
        return [table(header, zip(methods, *columns, strict=True))]

    def _table_2(self) -> list[str]:
        detectors = {(r, s): self._exhaustive(r, s) for r, s, _ in TABLE_II}
        f1 = {
            "paper": [claimed for _, _, claimed in TABLE_II],
            "ours": [
                score_sample(self._test, detector_method(each)).f1 for each in detectors.values()
            ],
            "perfect classifier": [
                score_sample(self._test, perfect_classifier(each.peephole)).f1
                for each in detectors.values()
            ],
        }
        names = [f"{r}/{s}" for r, s in detectors]
        strides = [round(each.peephole.stride) for each in detectors.values()]
        guided = ["guided", "", "", score_sample(self._test, self._methods["guided"]).f1, ""]
        image = self._test[0][0][0]
        overlays = [
            draw_overlay(image, detectors[pair].detect(image)) for pair in ((30, 10), (R, S))
        ]
        return [
            table(["r/s", "h", *f1], [*zip(names, strides, *f1.values(), strict=True), guided]),
            plot(self._job.output / "table2.png", "Table II", "r/s", names, f1),
            self._figure(2, [overlays]),
        ]

    def _table_3(self) -> list[str]:
        rng = np.random.default_rng(self._job.seed)
        rows, shown = [], []
        f1: dict[str, list[float]] = {name: [] for name in self._methods}
        for condition, add in CONDITIONS.items():
            sample: Sample = [
                [(add(image, truth.water, rng), truth) for image, truth in site]
                for site in self._test
            ]
            shown.append(sample[0][0][0])
            for name, method in self._methods.items():
                scores = score_sample(sample, method)
                f1[name].append(scores.f1)
                rows.append([condition, name, *vars(scores).values()])
        edges = [
            cv2.cvtColor(
                np.where(self._cannies["Canny"].edges(each), 0, 255).astype(np.uint8),
                cv2.COLOR_GRAY2BGR,
            )
            for each in shown
        ]
        ours = [
            [draw_overlay(each, detector.detect(each)) for each in shown]
            for detector in (self._exhaustive(R, S), self._guided)
        ]
        return [
            "The frames are real. Rail, ripple, shadow and fog are drawn onto them.",
            table(["condition", "method", *LABELS], rows),
            plot(self._job.output / "table3.png", "Table III", "condition", list(CONDITIONS), f1),
            self._figure(3, [edges, *ours]),
        ]

    def _table_4(self) -> list[str]:
        rng = np.random.default_rng(self._job.seed)
        ((image, truth),) = take_sample(self._splits.test[-1:], 1)[0]
        densities = np.linspace(0, DENSEST_FOG, self._fog_frames).tolist()
        runs: dict[str, list[Scores]] = {name: [] for name in self._methods if name != "Canny"}
        for density in densities:
            foggy = add_fog(image, truth.water, rng, density)
            for name, scores in runs.items():
                scores.append(self._methods[name](foggy, truth))
        f1 = {name: [each.f1 for each in scores] for name, scores in runs.items()}
        stability = stability_table(runs)
        return [
            "One real frame, the middle one of the last test site, under "
            f"{len(densities)} drawn fogs of optical depth 0 to {DENSEST_FOG}.",
            table(stability.header, stability.rows),
            table(
                ["mean", *LABELS],
                ([name, *vars(mean_scores(scores)).values()] for name, scores in runs.items()),
            ),
            plot(
                self._job.output / "table4.png",
                "Table IV",
                "optical depth of the fog",
                densities,
                f1,
            ),
        ]

    def _one_stage_or_two(self) -> list[str]:
        rows = []
        for name, model in zip(("one stage", "two stages"), self._stages, strict=True):
            on_val, threshold = self._tune(model, S, self._h)
            on_test = score_sample(self._test, detector_method(self._scanner(model, threshold)))
            rows.append([name, threshold, on_val, on_test.f1])
        return [
            "The paper's recipe, before and after its stage on generated patches.",
            table(["training", "threshold", "val F1", "test F1"], rows),
        ]

    def _figure(self, number: int, rows: list[list[Array]]) -> str:
        path = self._job.output / f"figure{number}.jpg"
        write_picture(
            path, np.vstack([np.hstack([shrink(each, 0.4) for each in row]) for row in rows])
        )
        return f"![Figure {number}]({path.name})"
