import json
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from course import GPS, IMU, INFO, MOUNTING, boat_at, off_shore, view_at, write_course
from support import ROOT, deepwl, png, refusal, river, write_bag, write_site

HOSTILE = "<img src=x onerror=alert(1)>&amp;\"'"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def assert_self_contained(self):
        for tag, attributes in self.tags:
            assert tag not in ("script", "link", "iframe") and "onerror" not in attributes
            assert attributes.get("src", "data:").startswith("data:")


def reported(source, *options):
    report, figures = source.with_suffix(".html"), source.with_suffix(".json")
    printed = deepwl("evaluate", source, "--report", report, "--json", figures, *options)
    page = Page(report)
    page.assert_self_contained()
    page.maps = sum(attributes.get("class") == "map" for _, attributes in page.tags)
    return printed, page, json.loads(figures.read_text())


def mishaps(time):
    """The lens is dark for 2 s, and later the camera sends nothing for 3 s."""
    if 8 <= time < 11:
        return None
    return view_at(time) * (not 2 <= time < 4)


def test_a_report_opens_with_what_the_skipper_must_know(tmp_path):
    bag = write_course(tmp_path / "lap", 12, 4, picture=mishaps)
    printed, page, whole = reported(bag, *MOUNTING)
    mean, faults = whole["models"][0]["mean"], whole["models"][0]["faults"]
    assert mean["blind"] == pytest.approx(4.75 / 12.25, abs=0.03)
    assert mean["sensor_fault"] == pytest.approx(3 / 12.25, abs=0.01)
    assert mean["line_width"] == pytest.approx(7.25 / 12.25, abs=0.08)
    nearest_bank = off_shore([boat_at(time)[0] for time in range(12)]).min()
    assert nearest_bank - 0.5 < mean["closest"] < 8
    assert [(each["message"][:14], each["first"]) for each in faults[:2]] == [
        ("no frames came", 8),
        ("the view is un", 2),
    ]
    order = [
        f"blind for {mean['blind']:.0%} of the time",
        "Why: no frames came (3 s); the view is unusable",
        f"{mean['line_width']:.0%} of the view's width",
        f"closest approach in view was {mean['closest']:.1f} m",
        "Sensor faults: no frames came (3 s)",
    ]
    assert all(words in printed for words in order)
    order += ["shore that was seen", "blind, because the view is unusable", "Figures"]
    assert sorted(order, key=page.text.index) == order
    assert page.maps == 3 and whole["lacks"] == []


@pytest.mark.parametrize(
    ("without", "options", "lacks", "maps"),
    [
        ([IMU], MOUNTING, ["taken as level. If the boat had none", "no shoreline"], 3),
        ([GPS], MOUNTING, ["no NavSatFix"], 0),
        ([INFO], [*MOUNTING, "--heading-offset", 117], ["no CameraInfo"], 2),
        ([IMU, GPS, INFO], [], ["mounting is not", "no CameraInfo", "no IMU", "no NavSatFix"], 0),
    ],
)
def test_a_bag_gives_what_it_can_and_says_what_it_lacks(tmp_path, without, options, lacks, maps):
    bag = write_course(tmp_path / "lap", 1, 4, without)
    printed, page, whole = reported(bag, *options)
    assert len(whole["lacks"]) == len(lacks) and page.maps == maps
    assert all(lack in printed and lack in page.text for lack in lacks)
    mean, has_metres = whole["models"][0]["mean"], INFO not in without
    assert mean["line_width"] > 0.8 and (mean["closest"] is not None) == has_metres
    assert has_metres or "saw the way ahead" not in page.text


@pytest.mark.parametrize(
    "command", [("evaluate", "--report", "r.html"), ("detect", "--output", "r.geojson")]
)
def test_ten_minutes_take_no_more_memory_than_one(tmp_path, long_bags, command):
    peak = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    runs = (
        [sys.executable, "-c", peak, "deepwl", *command, bag, *map(str, MOUNTING)]
        for bag in long_bags
    )
    one, ten = (int(subprocess.check_output(run, cwd=tmp_path).split()[-1]) for run in runs)
    assert ten - one < 15_000, "kilobytes"


@pytest.fixture(scope="module")
def long_bags(tmp_path_factory):
    """Most frames are black, which costs the detector little."""

    def picture(time):
        return view_at(time) if time % 60 < 2 else np.zeros((360, 480, 3), np.uint8)

    folder = tmp_path_factory.mktemp("long")
    return [write_course(folder / str(each), each, 1, picture=picture) for each in (60, 600)]


def test_a_report_shows_two_models_and_keeps_file_names_as_text(tmp_path):
    site = write_site(tmp_path / HOSTILE, range(8))
    for part in ("images", "masks"):
        (site / part / "0.png").rename(site / part / f"{HOSTILE}.png")
    (site / "images" / f"{HOSTILE}.png").write_bytes(png(0 * river((320, 240))[0]))
    report, figures = tmp_path / "report.html", tmp_path / "figures.json"
    deepwl("evaluate", site, "--compare", ROOT / "models", "--report", report, "--json", figures)
    page = Page(report)
    page.assert_self_contained()
    pictures = [attributes["alt"] for tag, attributes in page.tags if tag == "img"]
    assert len(pictures) == 2 * 6 and pictures[0] == f"{HOSTILE}.png", "the worst comes first"
    assert sum(tag == "polyline" for tag, _ in page.tags) == 2 * 2
    first, second = json.loads(figures.read_text())["models"]
    assert first["sites"][HOSTILE]["unusable"] == 1 / 8
    assert first["mean"]["f1"] == second["mean"]["f1"] and f"{first['mean']['f1']:.3f}" in page.text
    order = [
        "blind for 12% of the pictures",
        "The worst frames",
        "What the scan",
        "paper's metrics",
    ]
    assert sorted(order, key=page.text.index) == order and "F1: Precision and" in page.text


def test_a_bag_with_no_labels_is_reported_on_with_its_losses(tmp_path):
    frames = [png(river(seed=0)[0]), b"junk", png(river(seed=1)[0])]
    bag = write_bag(tmp_path / "trip", "mcap", {f"/{HOSTILE}": frames})
    (bag / "metadata.yaml").unlink()
    deepwl("evaluate", bag, "--report", tmp_path / "r.html", "--json", tmp_path / "r.json")
    page, figures = Page(tmp_path / "r.html"), json.loads((tmp_path / "r.json").read_text())
    page.assert_self_contained()
    assert f"/{HOSTILE}" in page.text and "was not closed" in page.text
    mean = figures["models"][0]["mean"]
    assert (mean["frames"], mean["bad_frames"], mean["f1"]) == (3, 1, None)


@pytest.mark.parametrize(
    ("labelled", "rule", "status"), [(True, "f1 >= 0.5", 0), (True, "f1>1", 2), (False, "f1<2", 2)]
)
def test_a_threshold_sets_the_exit_status_and_an_unmeasured_figure_fails_it(
    tmp_path, labelled, rule, status
):
    site = write_site(tmp_path, [0])
    command = ["deepwl", "evaluate", site if labelled else site / "images", "--require", rule]
    assert subprocess.run(command, capture_output=True).returncode == status


def test_mistakes_are_refused_before_anything_is_written(tmp_path):
    site = write_site(tmp_path / "site", [0])
    labels = site / "0.json"
    labels.write_text('{"shapes": []}')
    for options, cause in [
        (["--require", "f2>1"], "no figure f2"),
        (["--require", "f1"], "in quotes"),
        (["--json", labels], "would destroy the input"),
        (["--recorded"], "not a bag"),
        (["--gps-topic", "/fix"], "not a bag"),
        (["--compare", site], "holds neither"),
    ]:
        assert cause in refusal(
            "deepwl", "evaluate", site, "--report", tmp_path / "r.html", *options
        )
    assert list(tmp_path.iterdir()) == [site] and labels.read_text() == '{"shapes": []}'
