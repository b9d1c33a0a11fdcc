import re
import subprocess
import sys

import pytest
from support import DATA, deepwl, refusal, write_site

from deepwl_ros import InputError
from deepwl_ros.io.writers.detections import read_detections

SCORER = DATA.parent / "tools" / "score.py"
FORMAT_1 = (
    '{"format":1,"frame":"0.png","index":0,"stamp":null,"size":[320,240],"status":"line_found",'
    '"polylines":[{"points":[[1.5,2.0],[3.0,4.0]],"confidences":[0.9,0.8]}]}\n'
)


def mean_row(printed):
    """Precision, recall and F1."""
    cells = next(line for line in printed.splitlines() if line.startswith("| mean")).split("|")
    return [float(cells[index]) for index in (3, 4, 8)]


def test_a_detections_file_scores_as_the_detector_does_and_a_missing_frame_as_zero(tmp_path):
    site, found = write_site(tmp_path / "a|b", [0, 1], (640, 480)), tmp_path / "found.jsonl"
    deepwl("detect", site, "-o", found)
    direct = deepwl("evaluate", site, "--tolerance", 20)
    assert "| a\\|b " in direct and mean_row(direct)[2] > 0.9
    assert mean_row(
        deepwl("evaluate", site, "--tolerance", 20, "--detections", found)
    ) == pytest.approx(mean_row(direct), abs=0.002)
    found.write_text(found.read_text().splitlines()[0])
    assert (
        0.45
        < mean_row(deepwl("evaluate", site, "--tolerance", 20, "--detections", found))[2]
        <= 0.5
    )


@pytest.mark.skipif(not SCORER.exists(), reason="the independent scorer is not beside DEEPWL_DATA")
@pytest.mark.parametrize("tolerance", [10, 4])
def test_evaluate_agrees_with_the_independent_scorer(tmp_path, tolerance):
    site, found = DATA / "val" / "intcatch_ter2", tmp_path / "found.jsonl"
    deepwl("detect", site, "-o", found)
    theirs = subprocess.check_output([sys.executable, SCORER, site, found], text=True).splitlines()[
        -1
    ]
    expected = [float(value) for value in re.findall(rf"@{tolerance} (\S+)", theirs)]
    assert (
        mean_row(deepwl("evaluate", site, "--detections", found, "--tolerance", tolerance))
        == expected
    )


def test_format_1_opens_as_an_editor_may_have_saved_it(tmp_path):
    (tmp_path / "found.jsonl").write_bytes(
        ("\ufeff" + FORMAT_1 + "\n").replace("\n", "\r\n").encode()
    )
    assert read_detections(tmp_path / "found.jsonl")["0"].polylines[0].points.tolist() == [
        [1.5, 2],
        [3, 4],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FORMAT_1 + FORMAT_1[:50], "line 2 is not a detection"),
        (FORMAT_1.replace("1.5", "NaN"), "line 1 is not a detection"),
        (FORMAT_1 * 2, "line 2 repeats"),
        (FORMAT_1.replace('"format":1', '"format":2'), "upgrade"),
    ],
)
def test_a_bad_detections_file_is_named(tmp_path, text, cause):
    (tmp_path / "found.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_detections(tmp_path / "found.jsonl")


def test_detections_of_another_site_are_refused_rather_than_scored_zero(tmp_path):
    (tmp_path / "found.jsonl").write_text(FORMAT_1)
    site = write_site(tmp_path / "site", [1])
    assert "names no frame" in refusal(
        "deepwl", "evaluate", site, "--detections", tmp_path / "found.jsonl"
    )
