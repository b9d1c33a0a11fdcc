import re

import numpy as np
import pytest
from support import deepwl, river, write_site

from deepwl_ros.detection.peepholes import WLpeephole
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.scenes.conditions import CONDITIONS, add_fog
from deepwl_ros.training.paper.scans import perfect_classifier


def test_one_command_writes_every_table_and_plot(tmp_path):
    for name, seeds in (("a", range(4)), ("b", [4]), ("c", [5])):
        write_site(tmp_path / "sites" / name, seeds)
    deepwl(
        "experiments",
        tmp_path / "sites",
        "-o",
        tmp_path,
        "--length",
        0.015,
        "--samples",
        0.05,
        "--fog-frames",
        3,
    )
    report = (tmp_path / "report.md").read_text()
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in report.splitlines()
        if line.startswith("|")
    ]
    assert [row for row in rows if row[0] in ("train", "val", "test")] == [
        ["train", "a"],
        ["val", "b"],
        ["test", "c"],
    ]
    table_2 = {row[0]: row for row in rows if re.fullmatch(r"\d+/\d+", row[0])}
    assert len(table_2) == 10 and float(table_2["90/45"][4]) > 0.8
    assert float(table_2["60/30"][3]) > 0.5
    assert sum(row[0] in CONDITIONS for row in rows) == 5 * 4
    assert sum("(sd" in row[1] for row in rows) == 3
    assert [row[0] for row in rows[-2:]] == ["one stage", "two stages"]
    pictures = re.findall(r"!\[.*\]\((.*)\)", report)
    assert len(pictures) == 5 and all((tmp_path / name).stat().st_size for name in pictures)


def test_a_perfect_classifier_is_limited_by_the_stride():
    # Marks fall on rows 29.5 + 30 k, so a line at 523.5 is 14 from the nearest. At h=10 it is not.
    water = np.indices((1080, 1440))[0] >= 524
    f1 = [perfect_classifier(WLpeephole(60, 30, h))(water, Truth(water)).f1 for h in (30, 10)]
    assert f1 == pytest.approx([0, 1], abs=0.01)


def test_fog_takes_more_contrast_from_the_bank_than_from_near_water():
    image, water = river()
    foggy = add_fog(image, water, np.random.default_rng(0), density=1.5)
    far, near = (
        np.diff(foggy[rows].astype(float), axis=0).std()
        / np.diff(image[rows].astype(float), axis=0).std()
        for rows in (slice(120, 200), slice(400, 480))
    )
    assert far < 0.35 < near < 1
