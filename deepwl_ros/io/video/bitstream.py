"""What the bytes of H.264 and H.265 say, where FFmpeg does not tell."""

import re
from collections.abc import Iterator
from contextlib import suppress

START_CODE = b"\0\0\1"
HEADER_BYTES = 1024  # of a unit: room for a parameter set with all its scaling lists
SLICE, IDR_SLICE, SPS = 1, 5, 7  # H.264's units
HEVC_VPS = b"\x40\x01"
HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}


def is_video(data: bytes) -> bool:
    """By its first bytes, as some drivers call it "jpeg", or H.265 "libx264"."""
    return data.startswith((START_CODE, b"\0" + START_CODE))


def units_of(packet: bytes) -> list[bytes]:
    """The start of each NAL unit."""
    starts = (match.end() for match in re.finditer(START_CODE, packet))
    return [packet[start : start + HEADER_BYTES] for start in starts if start < len(packet)]


def codec_of(units: list[bytes]) -> str | None:
    """FFmpeg's name for it, if the units hold a parameter set. Key frames come with one."""
    for unit in units:
        if unit.startswith(HEVC_VPS):
            return "hevc"
        if unit[0] & 0x1F == SPS:
            return "h264"
    return None


def has_picture(units: list[bytes], codec: str) -> bool:
    if codec == "hevc":
        return any(unit[0] >> 1 < 32 for unit in units)
    return any(unit[0] & 0x1F in (SLICE, IDR_SLICE) for unit in units)


class FrameNumbers:
    """H.264 counts the pictures that others are built on. FFmpeg covers a gap without a word."""

    def __init__(self) -> None:
        self._bits = 0
        self._last: int | None = None

    def follows_on(self, units: list[bytes]) -> bool:
        """Whether nothing is missing before this packet. Give it every packet, in order."""
        with suppress(StopIteration):  # a cut header is the decoder's to refuse
            for unit in units:
                kind = unit[0] & 0x1F
                if kind == SPS:
                    self._bits = _frame_number_bits(_Bits(unit))
                elif kind in (SLICE, IDR_SLICE):
                    return self._count(unit, kind == IDR_SLICE)
        return True

    def _count(self, unit: bytes, is_idr: bool) -> bool:
        header, last = _Bits(unit[:32]), self._last
        header.skip_numbers(3)  # first_mb_in_slice, slice_type, pic_parameter_set_id
        number, is_reference = header.take(self._bits), unit[0] & 0x60
        self._last = number if is_reference else last
        return is_idr or last is None or (number - last) % 2**self._bits <= 1


class _Bits:
    def __init__(self, unit: bytes) -> None:
        payload = unit[1:].replace(b"\0\0\3", b"\0\0")
        self._bits: Iterator[int] = (byte >> at & 1 for byte in payload for at in range(7, -1, -1))

    def take(self, count: int) -> int:
        value = 0
        for _ in range(count):
            value = 2 * value + next(self._bits)
        return value

    def number(self) -> int:
        """In Exp-Golomb code."""
        zeros = 0
        while not self.take(1):
            zeros += 1
        return (1 << zeros) - 1 + self.take(zeros)

    def skip_numbers(self, count: int) -> None:
        for _ in range(count):
            self.number()


def _frame_number_bits(sps: _Bits) -> int:
    """By section 7.3.2.1.1 of H.264."""
    profile = sps.take(24) >> 16
    sps.skip_numbers(1)
    if profile in HIGH_PROFILES:
        has_full_chroma = sps.number() == 3
        sps.take(has_full_chroma)
        sps.skip_numbers(2)
        has_scaling_lists = sps.take(2) & 1
        for index in range(has_scaling_lists * (12 if has_full_chroma else 8)):
            if sps.take(1):
                _skip_scaling_list(sps, 16 if index < 6 else 64)
    return min(16, sps.number() + 4)


def _skip_scaling_list(sps: _Bits, length: int) -> None:
    scale = 8
    for _ in range(length):
        code = sps.number()
        scale = (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256
        if not scale:
            return
