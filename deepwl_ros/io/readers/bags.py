"""A bag's camera frames, each with the other messages that it needs."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.core.reduced import WorkingSize
from deepwl_ros.io.readers.bagfiles import Bag
from deepwl_ros.io.readers.camera_stream import CameraFrame, CameraStream
from deepwl_ros.io.readers.frame import NANOSECONDS, Frame, SensorMessage
from deepwl_ros.io.readers.salvage import Record
from deepwl_ros.io.readers.sampling import Sampling
from deepwl_ros.io.readers.topics import (
    CAMERA_INFO,
    TRANSFORMS,
    WATERLINE,
    TopicSelection,
    choose_camera,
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
    camera = choose_camera(bag.topics, choice.camera, bag.path)
    others = _sensor_topics(bag, camera, choice, report)
    delay = RESULT_DELAY if choice.results else SENSOR_DELAY if others else 0
    held: deque[tuple[int, int, CameraFrame]] = deque()
    waiting: dict[str, deque[Record]] = {topic: deque(maxlen=MOST_WAITING) for topic in others}

    def release() -> Frame:
        records = sorted(chain(*waiting.values()), key=lambda record: record[2])
        for each in waiting.values():
            each.clear()
        frame = _frame(camera, sampling.working, *held.popleft())
        messages = list(_decoded(bag, records, report))
        return replace(frame, sensor_messages=messages, total=bag.counts.get(camera))

    def hold(frames: list[CameraFrame], time: int) -> None:
        for frame, index in zip(frames, indices, strict=False):
            if sampling.takes(index, time / NANOSECONDS):
                held.append((index, time, frame))

    stream, indices, time = CameraStream(bag.decode), count(), 0
    for topic, kind, time, data in bag.records({camera, *others}):
        while held and not 0 <= time - held[0][1] < delay:
            yield release()
        if topic == camera:
            hold(stream.add(kind, data), time)
        else:
            waiting[topic].append((topic, kind, time, data))
    hold(stream.finish(), time)
    while held:
        yield release()


def _decoded(bag: Bag, records: list[Record], report: Report) -> Iterator[SensorMessage]:
    for topic, kind, time, data in records:
        try:
            yield SensorMessage(kind, bag.decode(kind, data), time / NANOSECONDS)
        except InputError:
            report(f"a damaged message on {topic} is left out")


def _sensor_topics(bag: Bag, camera: str, choice: TopicSelection, report: Report) -> list[str]:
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


def _frame(topic: str, working: WorkingSize, index: int, recorded: int, sent: CameraFrame) -> Frame:
    frame = Frame(f"{index:06d}", index, recorded / NANOSECONDS, None, topic=topic)
    if sent.stamp_ns is not None:
        frame = replace(frame, stamp_ns=sent.stamp_ns, frame_id=sent.frame_id)
    try:
        return replace(frame, picture=sent.decode(working))
    except InputError as error:
        return replace(frame, fault=str(error))
