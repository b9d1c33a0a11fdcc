"""Bags as the recorder leaves them: split, compressed, or cut off by a loss of power."""

import shutil
import sqlite3

import numpy as np
import pytest
import yaml
import zstandard
from mcap.writer import CompressionType, Writer
from rosbags.rosbag2 import CompressionMode
from support import river, write_bag

from deepwl_ros import InputError
from deepwl_ros.io.readers.bagfiles import Bag
from deepwl_ros.io.readers.reader import bag_files, read_frames

IMAGES = [river((320, 240), seed)[0] for seed in range(8)]


def read(path):
    losses = []
    frames = list(read_frames(path, report=losses.append))
    for frame in frames:
        np.testing.assert_array_equal(frame.image, IMAGES[frame.stamp_ns // 10**9 - 100])
    return [frame.stamp_ns // 10**9 - 100 for frame in frames], " ".join(losses)


def foreign_mcap(folder, compression, chunk_size, **options):
    """The frames as the format's own library writes them."""
    source = write_bag(folder / "source", "mcap", {"/cam": IMAGES})
    with (folder / "trip.mcap").open("wb") as file:
        writer = Writer(file, chunk_size=chunk_size, compression=compression, **options)
        writer.start("ros2")
        channel = writer.register_channel(
            "/cam", "cdr", writer.register_schema("sensor_msgs/msg/Image", "", b"")
        )
        for _, _, time, data in Bag(source, bag_files(source), print).records({"/cam"}):
            writer.add_message(channel, time, bytes(data), time)
        writer.finish()
    return folder / "trip.mcap"


def cut(path, share, zeros=0):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))] + bytes(zeros))


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_compressed_bag_is_whole(tmp_path, storage, mode):
    assert read(write_bag(tmp_path / "trip", storage, {"/cam": IMAGES}, mode)) == (
        list(range(8)),
        "",
    )


def test_a_split_bag_is_read_in_order_and_a_missing_part_is_named(tmp_path):
    bag = tmp_path / "trip"
    bag.mkdir()
    for part, start in ((1, 0), (2, 3), (10, 6)):
        source = write_bag(
            tmp_path / f"{part}", "mcap", {"/cam": IMAGES[start : start + 3]}, first=start
        )
        shutil.move(next(source.glob("*.mcap")), bag / f"trip_{part}.mcap")
    about = yaml.safe_load((source / "metadata.yaml").read_text())
    about["rosbag2_bagfile_information"]["relative_file_paths"] = [
        f"trip_{n}.mcap" for n in (1, 2, 10)
    ]
    (bag / "metadata.yaml").write_text(yaml.safe_dump(about))
    assert read(bag) == (list(range(8)), "")
    (bag / "trip_2.mcap").unlink()
    indices, losses = read(bag)
    assert indices == [0, 1, 2, 6, 7] and "trip_2.mcap is missing" in losses


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_bag_that_lost_power_gives_every_whole_frame(tmp_path, storage):
    bag = write_bag(tmp_path / "trip", storage, {"/cam": IMAGES})
    (bag / "metadata.yaml").unlink()
    cut(next(bag.iterdir()), 0.7)
    indices, losses = read(bag)
    assert indices == [0, 1, 2, 3, 4]
    assert "was not closed" in losses and "read to 1.2 s from its start" in losses


@pytest.mark.parametrize("compression", CompressionType)
def test_whole_frames_inside_a_cut_chunk_are_kept(tmp_path, compression):
    path = foreign_mcap(tmp_path, compression, 10**8)
    cut(path, 0.7)
    indices, losses = read(path)
    assert indices == [0, 1, 2, 3, 4] and "unclosed" in losses


def test_zeros_after_the_cut_never_become_part_of_a_frame(tmp_path):
    path = foreign_mcap(tmp_path, CompressionType.NONE, 1, enable_crcs=False)
    cut(path, 0.7, zeros=10**6)
    assert read(path)[0] == [0, 1, 2, 3, 4]


def test_a_damaged_block_costs_only_its_own_frames(tmp_path):
    path = foreign_mcap(tmp_path, CompressionType.ZSTD, 1)
    data = bytearray(path.read_bytes())
    data[int(0.44 * len(data)) : int(0.44 * len(data)) + 100] = bytes(100)
    path.write_bytes(data)
    indices, losses = read(path)
    assert indices == [0, 1, 2, 4, 5, 6, 7] and "a damaged block" in losses


def test_a_cut_archive_gives_what_it_holds(tmp_path):
    path = foreign_mcap(tmp_path, CompressionType.NONE, 1)
    packed = tmp_path / "packed.mcap.zstd"
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    cut(packed, 0.7)
    assert read(packed)[0] == [0, 1, 2, 3, 4]


def test_frames_that_are_still_in_sqlites_log_are_read(tmp_path):
    bag = write_bag(tmp_path / "trip", "sqlite3", {"/cam": IMAGES})
    database = sqlite3.connect(bag / "trip.db3", isolation_level=None)
    rows = database.execute("SELECT * FROM messages WHERE id > 3").fetchall()
    database.executescript("DELETE FROM messages WHERE id > 3; PRAGMA journal_mode = WAL")
    database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
    shutil.copytree(bag, tmp_path / "as the power went")
    database.close()
    assert read(tmp_path / "as the power went")[0] == list(range(8))


@pytest.mark.parametrize("name", ["trip.mcap", "trip.db3"])
@pytest.mark.parametrize("contents", [b"", b"not a bag at all"])
def test_a_file_with_no_message_is_refused(tmp_path, name, contents):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(InputError, match="holds no whole message"):
        read(tmp_path / name)
