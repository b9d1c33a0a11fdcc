"""Whole bags that rosbag2 did not write, or that lie in odd places."""

import tracemalloc

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType, Writer
from rosbags.rosbag1 import Reader as Ros1Reader
from support import river, write_bag, write_trip

from deepwl_ros.io.readers import bags
from deepwl_ros.io.readers.reader import read_frames
from deepwl_ros.io.readers.topics import IMU, TopicSelection

IMAGES = [river((320, 240), seed)[0] for seed in range(3)]
SENSORS = TopicSelection(calibration=True, attitude=True)


def write_mcap(path, records, profile="ros2", encoding="cdr", **options):
    """With the format's own library, and a channel that is not ROS's."""
    with path.open("wb") as file:
        writer, channels = Writer(file, chunk_size=200_000, **options), {}
        writer.start(profile)
        writer.add_message(writer.register_channel("/notes", "json", 0), 0, b"{}", 0)
        for topic, kind, time, data in records:
            if topic not in channels:
                schema = writer.register_schema(kind, "", b"")
                channels[topic] = writer.register_channel(topic, encoding, schema)
            writer.add_message(channels[topic], time, bytes(data), time)
        writer.finish()
    return path


@pytest.fixture(scope="module")
def trip(tmp_path_factory):
    path = write_trip(tmp_path_factory.mktemp("bag") / "trip", 6)
    with (path / "trip.mcap").open("rb") as file:
        messages = make_reader(file).iter_messages()
        return path, [(c.topic, s.name, m.log_time, m.data) for s, c, m in messages]


def contents(path, choice=SENSORS):
    return [
        (frame.stamp_ns, frame.image.tobytes(), [each.time for each in frame.sensor_messages])
        for frame in read_frames(path, choice, report=pytest.fail)
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index_types": IndexType.CHUNK},
        {"index_types": IndexType.MESSAGE, "compression": CompressionType.LZ4},
        {"index_types": IndexType.NONE},
        {"use_chunking": False},
        {"use_statistics": False},
        {"use_summary_offsets": False},
        {"repeat_channels": False},
        {"repeat_schemas": False},
        {"profile": ""},
        {
            "index_types": IndexType.NONE,
            **dict.fromkeys(["repeat_channels", "repeat_schemas", "use_statistics"], False),
        },
    ],
    ids=str,
)
def test_an_mcap_is_whole_whichever_optional_parts_it_has(tmp_path, trip, options):
    original, records = trip
    for order in (records, sorted(records)):
        assert contents(write_mcap(tmp_path / "a.mcap", order, **options)) == contents(original)


def test_an_mcap_converted_from_ros_1_is_read(tmp_path):
    original = write_bag(tmp_path / "trip.bag", "ros1", {"/cam": IMAGES, "/log": ["hello"]})
    with Ros1Reader(original) as reader:
        records = [
            (each.topic, each.msgtype.replace("/msg/", "/"), time, data)
            for each, time, data in reader.messages()
        ]
    assert contents(write_mcap(tmp_path / "a.mcap", records, "ros1", "ros1")) == contents(original)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("folder", ["day #1", "what?", "100%25 [a] båt"])
def test_a_bag_is_whole_in_a_folder_of_any_name(tmp_path, storage, folder):
    write_bag(tmp_path / "day" / "trip", storage, {"/cam": IMAGES})
    bag = (tmp_path / "day").rename(tmp_path / folder) / "trip"
    frames = read_frames(bag, report=pytest.fail)
    np.testing.assert_array_equal([frame.image for frame in frames], IMAGES)


def test_memory_does_not_grow_with_the_imu_messages_before_the_first_frame(
    tmp_path, trip, monkeypatch
):
    monkeypatch.setattr(bags, "MOST_WAITING", 100)
    records, peaks = trip[1], []
    topic, kind, first, data = next(each for each in records if each[1] == IMU)
    for count in (2_000, 8_000):
        early = [(topic, kind, first - 1000 * (count - each), data) for each in range(count)]
        path = write_mcap(tmp_path / "a.mcap", early + records)
        tracemalloc.start()
        frame = next(read_frames(path, SENSORS))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert frame.sensor_messages[-1].time > frame.time
    assert peaks[1] < 1.2 * peaks[0]
