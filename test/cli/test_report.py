import json
import subprocess
from html.parser import HTMLParser

import pytest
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
        (["--compare", site], "holds neither"),
    ]:
        assert cause in refusal(
            "deepwl", "evaluate", site, "--report", tmp_path / "r.html", *options
        )
    assert list(tmp_path.iterdir()) == [site] and labels.read_text() == '{"shapes": []}'
