"""Reads bag files from the front, with no index, for those that have none or were never closed."""

import io
import re
import sqlite3
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Message, Schema

from deepwl_ros.core.errors import Report
from deepwl_ros.io.readers.mcap_index import MCAP_MAGIC
from deepwl_ros.io.readers.topics import CAMERA_INFO, CAMERAS, GPS, IMU, TRANSFORMS
from deepwl_ros.io.typestore import typestore

RECORD_HEAD = struct.Struct("<BQ")  # opcode and length
LARGEST_RECORD = 2**30
UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "zstd": lambda data: zstandard.ZstdDecompressor().stream_reader(data).read(LARGEST_RECORD),
    "lz4": lambda data: lz4.frame.LZ4FrameDecompressor().decompress(data, LARGEST_RECORD),
}
DAMAGE = (McapError, struct.error, zstandard.ZstdError, RuntimeError, LookupError, ValueError)

Record = tuple[str, str, int, bytes]  # topic, type, nanoseconds, CDR


def salvage(path: Path, report: Report) -> Iterator[Record]:
    return (_from_mcap if path.suffix == ".mcap" else _from_sqlite)(path, report)


def _records(stream: IO[bytes]) -> Iterator[tuple[int, bytes, bool]]:
    """Opcode, body and whether it is whole."""
    head = stream.read(RECORD_HEAD.size)
    while len(head) == RECORD_HEAD.size:
        opcode, length = RECORD_HEAD.unpack(head)
        if not opcode or length > LARGEST_RECORD:
            return
        body, head = stream.read(length), stream.read(RECORD_HEAD.size)
        # A power cut often leaves zeros in place of the last bytes, and those are not pixels.
        if head[:1] == b"\0":
            body = body.rstrip(b"\0")
        yield opcode, body, len(body) == length


def _from_mcap(path: Path, report: Report) -> Iterator[Record]:
    kinds = {0: ""}  # a channel may have no schema
    channels: dict[int, Channel] = {}

    def messages(stream: IO[bytes]) -> Iterator[Record]:
        for opcode, body, whole in _records(stream):
            fields = ReadDataStream(io.BytesIO(body))
            try:
                if opcode == Opcode.CHUNK:
                    yield from messages(io.BytesIO(_unpack(Chunk.read(fields), whole)))
                elif not whole:
                    report("its last message is cut short")
                elif opcode == Opcode.SCHEMA:
                    schema = Schema.read(fields)
                    # ROS 1 and some writers leave out the "msg".
                    kinds[schema.id] = re.sub(r"^(\w+)/(\w+)$", r"\1/msg/\2", schema.name)
                elif opcode == Opcode.CHANNEL:
                    channel = Channel.read(fields)
                    channels[channel.id] = channel
                elif opcode == Opcode.MESSAGE:
                    message = Message.read(fields, len(body))
                    channel = channels[message.channel_id]
                    kind = kinds[channel.schema_id]
                    if data := _as_cdr(message.data, channel.message_encoding, kind):
                        yield channel.topic, kind, message.log_time, data
            except DAMAGE:
                report(f"a damaged block of {len(body)} bytes is left out")

    with path.open("rb") as file:
        if file.read(len(MCAP_MAGIC)) == MCAP_MAGIC:
            yield from messages(file)


def _as_cdr(data: bytes, encoding: str, kind: str) -> bytes | None:
    """None for JSON, Protobuf and the like, and for ROS 1 messages that we have no use for."""
    if encoding == "ros1" and kind in (*CAMERAS, CAMERA_INFO, GPS, IMU, TRANSFORMS):
        return bytes(typestore().ros1_to_cdr(data, kind))
    return data if encoding == "cdr" else None


def _unpack(chunk: Chunk, whole: bool) -> bytes:
    data = UNPACKERS[chunk.compression](chunk.data)
    if whole and chunk.uncompressed_crc not in (0, zlib.crc32(data)):
        raise ValueError("the checksum differs")
    return data


def _from_sqlite(path: Path, report: Report) -> Iterator[Record]:
    # The newest messages of an unclosed file may be in its write-ahead log.
    mode = "mode=ro" if has_log(path) else "immutable=1"
    with closing(
        sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True, check_same_thread=False)
    ) as database:
        try:
            # Without this, SQLite refuses all of a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            topics = {
                row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")
            }
            query = "SELECT id, topic_id, timestamp, data FROM messages "
            query += "WHERE id > ? ORDER BY id LIMIT 1"
            # One row at a time: a cursor reads ahead, and would lose the last whole one.
            last = -1
            while row := database.execute(query, [last]).fetchone():
                last, topic, time, data = row
                with suppress(KeyError):
                    yield *topics[topic], time, data
        except sqlite3.DatabaseError:
            report("the database breaks off")


def has_log(path: Path) -> bool:
    log = path.with_name(f"{path.name}-wal")
    return log.exists() and log.stat().st_size > 0
