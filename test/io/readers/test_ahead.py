"""The way through a recording that the commands share."""

import sys
import threading

import pytest
from support import png, river, write_bag, write_site, write_video

from deepwl_ros.io.readers import camera_stream
from deepwl_ros.io.readers.ahead import read_ahead
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.readers.reader import read_frames

PICTURES = {"/cam": [png(river((320, 240))[0])] * 6}
TIMES = range(0, 1800, 300)  # milliseconds, as far apart as a bag's frames
SOURCES = {
    "folder": lambda path: write_site(path, range(6)),
    "video": lambda path: write_video(path.with_suffix(".mp4"), TIMES),
    "bag": lambda path: write_bag(path, "sqlite3", PICTURES),
    "bag's file": lambda path: next(write_bag(path, "mcap", PICTURES).glob("*.mcap")),
    "ROS 1 bag": lambda path: write_bag(path.with_suffix(".bag"), "ros1", PICTURES),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_spaced_frames_know_the_total(kind, tmp_path):
    frames = list(read_frames(SOURCES[kind](tmp_path / "trip"), spacing=0.5))
    assert [each.index for each in frames] == list(range(0, 6, 1 if kind == "folder" else 2))
    assert frames[-1].total == pytest.approx(6, abs=1 if kind == "video" else 0)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_shows_a_bar_with_the_total(is_terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    list(read_ahead([Frame("first", 0, 0.0, None, total=6)]))
    assert ("0/6" in capsys.readouterr().err) == is_terminal


def test_a_dropped_frame_of_a_bag_is_not_decoded(tmp_path, monkeypatch):
    decoded, decode = [], camera_stream.reduce_message
    monkeypatch.setattr(
        camera_stream, "reduce_message", lambda *given: decoded.append(1) or decode(*given)
    )
    frames = read_frames(SOURCES["bag"](tmp_path / "trip"), wanted={0, 1, 3, 5}, spacing=0.5)
    assert [each.index for each in frames] == [0, 3, 5] and len(decoded) == 3


def test_the_next_frame_is_read_while_the_caller_holds_this_one():
    asked = threading.Event()

    def frames():
        yield Frame("first", 0, 0.0, None)
        asked.set()

    for _ in read_ahead(frames()):
        assert asked.wait(30)
