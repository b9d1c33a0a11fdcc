"""Sensors that go wrong in a bag, one after another, through `deepwl detect`."""

import json
import subprocess

import numpy as np
import pytest
from faults import FAULTS, MOUNTING, TOPICS, moment_at, serialised
from rosbags import rosbag2

from deepwl_ros.io.typestore import typestore

SOUND, FAULTY = 4, 13  # frames at 10 Hz


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    bag = tmp_path_factory.mktemp("faults") / "trip"
    with rosbag2.Writer(bag, version=9) as writer:
        links = {
            topic: writer.add_connection(topic, kind, typestore=typestore())
            for topic, kind in TOPICS.items()
        }
        for number, fault in enumerate(FAULTS):
            start = 100 + 20 * number
            for index in range(-SOUND, FAULTY):
                now = start + index / 10
                moment = moment_at(now, fault if index >= 0 else None, index, start)
                for topic, data in serialised(moment):
                    writer.write(links[topic], round(now * 1e9), data)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in MOUNTING.items()]
    return subprocess.run(["deepwl", "detect", bag, *options], capture_output=True, text=True)


@pytest.mark.parametrize(("number", "fault"), list(enumerate(FAULTS)))
def test_a_fault_is_named_and_makes_the_boat_blind_in_time(run, number, fault):
    lines = run.stdout.splitlines()[number * (SOUND + FAULTY) :][: SOUND + FAULTY]
    records, words = list(map(json.loads, lines)), FAULTS[fault][0]
    # A bag's sensors are read a quarter of a second ahead of its frames.
    for record in records[: SOUND - 2]:
        assert "fault" not in record and not record["metres"]["blind"]
        assert record["metres"]["clearance"]["ahead"] > 10
    slow = words in ("frozen", "orientation never changes") or "stamps" in fault or "two" in fault
    for record in records[SOUND + (9 if slow else 4) :]:
        metres = record["metres"]
        assert words in record["fault"] and metres["blind"]
        assert not np.isinf(np.array(metres["scan"], float)).any()
        assert metres["clearance"] == {"ahead": 0, "left": 0, "right": 0}
    assert words in run.stderr
