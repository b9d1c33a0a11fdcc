"""A bag as one stream of messages: split, compressed or unclosed, with no ROS installed."""

import heapq
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
import zstandard
from rosbags.highlevel import AnyReader
from rosbags.typesys.store import Typestore

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.io.readers.frame import NANOSECONDS
from deepwl_ros.io.readers.mcap_index import has_whole_index, is_closed
from deepwl_ros.io.readers.salvage import Record, has_log, salvage
from deepwl_ros.io.typestore import refusing_damage, typestore

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
LARGEST_MESSAGE = 2**29


class Bag:
    """`report` is told of whatever was lost."""

    def __init__(self, path: Path, files: list[Path], report: Report) -> None:
        self.path, self._files, self._report = path, files, report
        self._ros1_types: Typestore | None = None
        self.topics: dict[str, str] = {}
        self.counts: Counter[str] = Counter()  # of each topic's messages
        if not (path.is_dir() and self._read_metadata()):
            for file in self._files:
                for (topic, kind), count in self._counts_in(file).items():
                    self.topics[topic] = kind
                    self.counts[topic] += count
        if not (self._files and self.topics):
            raise InputError(f"cannot read bag {path}: it holds no whole message; copy it again")

    def _read_metadata(self) -> bool:
        """A folder that was not closed has no metadata, or an empty one."""
        try:
            about = yaml.safe_load((self.path / "metadata.yaml").read_bytes())
            about = about["rosbag2_bagfile_information"]
            listed = [Path(name).name for name in about["relative_file_paths"]]
            counted = [each for each in about["topics_with_message_count"] if each["message_count"]]
            named = (each["topic_metadata"] for each in counted)
            self.topics = {topic["name"]: topic["type"] for topic in named}
            self.counts = Counter(
                {each["topic_metadata"]["name"]: int(each["message_count"]) for each in counted}
            )
        except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
            self._report(f"{self.path} has no whole metadata.yaml, so it was not closed")
            return False
        present = {file.name.removesuffix(".zstd") for file in self._files}
        for name in listed:
            if name.removesuffix(".zstd") not in present:
                self._report(f"{name} is missing from {self.path}; its frames are lost")
        return bool(self.topics)

    def _counts_in(self, file: Path) -> Counter[tuple[str, str]]:
        """Of the messages, by topic and type."""
        with self._plain(file) as plain:
            with suppress(_Unindexed), self._indexed(plain) as reader:
                counts = (Counter({(c.topic, c.msgtype): c.msgcount}) for c in reader.connections)
                return sum(counts, Counter())
            return Counter((topic, kind) for topic, kind, _, _ in salvage(plain, lambda _: None))

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for file in self._files:
            with self._plain(file) as plain:
                yield from self._records_in(plain, topics)

    def _records_in(self, file: Path, topics: Collection[str]) -> Iterator[Record]:
        latest: dict[str, int] = {}
        with suppress(_Unindexed), self._indexed(file) as reader:
            wanted = [each for each in reader.connections if each.topic in topics]
            for connection, time, data in reader.messages(wanted) if wanted else ():
                latest[connection.topic] = time
                yield connection.topic, connection.msgtype, time, data
            return
        damage: Counter[str] = Counter()
        times: list[int] = []
        was_closed = file.suffix == ".mcap" and is_closed(file)
        read = partial(_by_time, file, topics) if was_closed else partial(salvage, file)
        for topic, kind, time, data in read(lambda what: damage.update([what])):
            times = [times[0] if times else time, time]
            if topic in topics and time > latest.get(topic, -1):
                yield topic, kind, time, data
        if was_closed and not damage:
            return
        if times:
            extent = f"it is read to {(times[-1] - times[0]) / NANOSECONDS:.1f} s from its start"
        else:
            extent = "nothing in it can be read"
        losses = "".join(f"; {what}" + f" ({n} times)" * (n > 1) for what, n in damage.items())
        self._report(f"{file.name} is unclosed or damaged: {extent}{losses}")

    @contextmanager
    def _indexed(self, file: Path) -> Iterator[AnyReader]:
        if has_log(file):
            raise _Unindexed
        try:
            if file.suffix == ".mcap" and not has_whole_index(file):
                raise _Unindexed
            with (
                _uri_safe(file) as safe,
                AnyReader([safe], default_typestore=typestore()) as reader,
            ):
                self._ros1_types = None if reader.is2 else reader.typestore
                yield reader
        except PermissionError:
            raise
        except Exception as error:  # each storage format and decompressor has errors of its own
            if file.suffix == ".bag":
                cause = " ".join(str(error).split()).rstrip(".")
                raise InputError(f"cannot read bag {file}: {cause}; run rosbag reindex") from error
            raise _Unindexed from error

    @contextmanager
    def _plain(self, file: Path) -> Iterator[Path]:
        with ExitStack() as stack:
            if file.suffix == ".zstd":
                packed, file = file, Path(stack.enter_context(TemporaryDirectory()), file.stem)
                # What a cut archive lacks is reported when its contents turn out to be unclosed.
                with (
                    zstandard.open(packed) as source,
                    file.open("wb") as target,
                    suppress(zstandard.ZstdError),
                ):
                    shutil.copyfileobj(source, target)
            yield file

    def decode(self, kind: str, data: bytes) -> Any:
        with refusing_damage():
            if self._ros1_types:
                return self._ros1_types.deserialize_ros1(data, kind)
            if data[:4] == ZSTD_MAGIC:
                data = zstandard.ZstdDecompressor().stream_reader(data).read(LARGEST_MESSAGE)
            return typestore().deserialize_cdr(data, kind)


def _by_time(file: Path, topics: Collection[str], report: Report) -> Iterator[Record]:
    """A converter may write topic after topic. One pass for each keeps them out of memory."""

    def of_topic(topic: str, report: Report) -> Iterator[Record]:
        return (record for record in salvage(file, report) if record[0] == topic)

    first, *others = topics
    passes = [of_topic(first, report), *(of_topic(topic, lambda _: None) for topic in others)]
    return heapq.merge(*passes, key=lambda record: record[2])


@contextmanager
def _uri_safe(file: Path) -> Iterator[Path]:
    """rosbags puts an SQLite file's path into a URI as it is, where # ? and % mean other things."""
    if file.suffix != ".db3" or not set(str(file)) & set("#?%"):
        yield file
        return
    with TemporaryDirectory() as folder:
        link = Path(folder, "bag.db3")
        link.symlink_to(file.resolve())
        yield link


class _Unindexed(Exception):
    """The file cannot be read by its index."""
