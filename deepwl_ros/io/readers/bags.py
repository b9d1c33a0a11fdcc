"""A bag's camera frames, each with the other messages that it needs."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.core.reduced import WorkingSize
from deepwl_ros.io.image_codecs import reduce_message
from deepwl_ros.io.readers.bagfiles import Bag
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame, SensorMessage, stamp_of
from deepwl_ros.io.readers.salvage import Record
from deepwl_ros.io.readers.sampling import Sampling
from deepwl_ros.io.readers.topics import (
    CAMERA_INFO,
    COMPRESSED,
    RAW,
    TRANSFORMS,
    WATERLINE,
    TopicSelection,
    choose_imu,
    choose_topic,
    info_topic,
)

# How long after a frame its attitude, or the boat's own result for it, may have been recorded.
SENSOR_DELAY = NANOSECONDS // 4
RESULT_DELAY = NANOSECONDS
MOST_WAITING = 5000  # of a topic's messages before a frame; older ones are of no use to it


def read_bag(
    bag: Bag, choice: TopicSelection, sampling: Sampling, report: Report
) -> Iterator[Frame]:
    path = bag.path
    camera = choose_topic(bag.topics, (RAW, COMPRESSED), choice.camera, "--topic", path)
    if camera is None:
        raise InputError(f"{path} has no Image or CompressedImage message; record a camera topic")
    others = _companion_topics(bag, camera, choice, report)
    delay = RESULT_DELAY if choice.results else SENSOR_DELAY if others else 0
    held: deque[tuple[int, str, int, bytes]] = deque()
    waiting: dict[str, deque[Record]] = {topic: deque(maxlen=MOST_WAITING) for topic in others}

    def release() -> Frame:
        records = sorted(chain(*waiting.values()), key=lambda record: record[2])
        for each in waiting.values():
            each.clear()
        frame = _frame(bag, camera, sampling.working, *held.popleft())
        messages = list(_decoded(bag, records, report))
        return replace(frame, sensor_messages=messages, total=bag.counts.get(camera))

    count = 0
    for topic, kind, time, data in bag.records({camera, *others}):
        while held and not 0 <= time - held[0][2] < delay:
            yield release()
        if topic == camera:
            if sampling.takes(count, time / NANOSECONDS):
                held.append((count, kind, time, data))
            count += 1
        else:
            waiting[topic].append((topic, kind, time, data))
    while held:
        yield release()


def _decoded(bag: Bag, records: list[Record], report: Report) -> Iterator[SensorMessage]:
    for topic, kind, time, data in records:
        try:
            yield SensorMessage(kind, bag.decode(kind, data), time / NANOSECONDS)
        except InputError:
            report(f"a damaged message on {topic} is left out")


def _companion_topics(bag: Bag, camera: str, choice: TopicSelection, report: Report) -> list[str]:
    topics = []
    if choice.calibration:
        beside = {info_topic(camera): CAMERA_INFO, "/tf_static": TRANSFORMS}
        topics += [name for name, kind in beside.items() if bag.topics.get(name) == kind]
    if choice.attitude:
        try:
            topics.append(choose_imu(bag.topics, choice.imu, bag.path) or "")
        except InputError as error:
            if choice.imu or not choice.optional:
                raise
            report(f"no IMU is played: {error}")
    if choice.results:
        results = choose_topic(
            bag.topics, (WATERLINE,), choice.waterline, "--recorded-topic", bag.path
        )
        if results is None:
            raise InputError(f"{bag.path} has no Waterline message; record /waterline/polyline")
        topics.append(results)
    return [topic for topic in topics if topic]


def _frame(
    bag: Bag, topic: str, working: WorkingSize, index: int, kind: str, recorded: int, data: bytes
) -> Frame:
    frame = Frame(f"{index:06d}", index, recorded / NANOSECONDS, None, topic=topic)
    try:
        message = bag.decode(kind, data)
        frame = replace(frame, stamp_ns=stamp_of(message.header), frame_id=message.header.frame_id)
        return replace(frame, picture=reduce_message(message, working))
    except InputError as error:
        return replace(frame, fault=str(error))
