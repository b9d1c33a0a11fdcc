"""The docs' Python runs as written, and their tables are the product's."""

import ast
import re
from dataclasses import fields, replace

import cv2
import numpy as np
import pytest
from faults import FOCAL, OST_YAML, PITCH, RIVER, SIZE
from support import ROOT, noisy

from deepwl_ros import Pipeline, Settings

# The river as a camera sees it that looks down by the docs' 5 degrees.
DROP = FOCAL * (np.tan(np.radians(PITCH)) - np.tan(np.radians(5)))
FRAME = cv2.warpAffine(
    RIVER, np.array([[1, 0, 0], [0, 1, DROP]]), SIZE, borderMode=cv2.BORDER_REFLECT
)


def python_in(page):
    return re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


def rows_of(page):
    lines = (ROOT / page).read_text().splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]


def test_the_readme_goes_from_a_frame_to_metres_in_ten_lines(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    program = python_in("README.md")
    assert len(program.splitlines()) <= 10
    cv2.imwrite("frame.jpg", FRAME)
    exec(program, {})
    assert float(re.match(r"(\S+) m of free water", capsys.readouterr().out)[1]) > 10
    cv2.imwrite("frame.jpg", np.zeros_like(FRAME))
    exec(program, {})
    assert capsys.readouterr().out.startswith("Stop: the view is unusable")


def test_the_python_pages_boat_drives_and_stops_when_its_camera_fails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ost.yaml").write_text(OST_YAML)
    frames, speeds = [noisy(FRAME, 0), noisy(FRAME, 1), *[None] * 3], []
    sensors = [(index / 10, frame, (0, 0, 0, 1)) for index, frame in enumerate(frames)]
    exec(python_in("docs/python.md"), {"my_sensors": lambda: sensors, "set_speed": speeds.append})
    assert speeds == [0.5, 0.5, 0.5, 0.5, 0]


@pytest.mark.parametrize(("column", "view", "error"), [(1, 70, 0.5), (2, 110, 0.5), (3, 70, 2)])
def test_the_table_of_range_max_is_right(column, view, error):
    rows = [row for row in rows_of("docs/metres.md") if re.fullmatch(r"[\d.]+ m", row[0])]
    assert len(rows) > 3
    pipeline = Pipeline(field_of_view=view, attitude="level", attitude_error=error)
    for row in rows:
        height, stated = (float(row[each].removesuffix(" m")) for each in (0, column))
        pipeline.configure(replace(pipeline.settings, camera_height=height))
        assert pipeline.process(np.zeros_like(RIVER)).ranges.range_max == stated


def test_each_message_in_the_table_of_faults_is_one_that_the_product_has():
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "deepwl_ros").rglob("*.py"))
    texts = [n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)]
    product = "\n".join(map(str, texts))
    quoted = [each for row in rows_of("docs/faults.md") for each in re.findall("`(.+?)`", row[0])]
    assert len(quoted) > 20 and [each for each in quoted if each not in product] == []


def test_each_setting_is_in_the_docs():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    assert [each.name for each in fields(Settings) if f"`{each.name}`" not in docs] == []
