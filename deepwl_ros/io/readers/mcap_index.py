"""What an MCAP file says of itself. Its index is optional, and many writers leave parts out."""

from pathlib import Path

from mcap.reader import SeekingReader

MCAP_MAGIC = b"\x89MCAP0\r\n"


def is_closed(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(MCAP_MAGIC)))
        return file.read() == MCAP_MAGIC


def has_whole_index(path: Path) -> bool:
    """With less than this, rosbags finds no message and raises no error."""
    with path.open("rb") as file:
        summary = SeekingReader(file).get_summary()
    return bool(
        summary
        and summary.statistics
        and summary.statistics.channel_message_counts
        and summary.schemas
        and summary.channels
        and summary.chunk_indexes
        and all(chunk.message_index_offsets for chunk in summary.chunk_indexes)
    )
