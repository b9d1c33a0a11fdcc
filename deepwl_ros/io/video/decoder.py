"""H.264 or H.265 packets in, frames out. A frame that is built on lost data is never given."""

from typing import Any, NamedTuple

import av

from deepwl_ros.core.imaging import Array
from deepwl_ros.core.reduced import Size
from deepwl_ros.core.settings import MOST_PIXELS
from deepwl_ros.io.video.bitstream import FrameNumbers, codec_of, has_picture, units_of
from deepwl_ros.io.video.stamp_gaps import StampGaps

OPTIONS = {"err_detect": "explode", "max_pixels": str(MOST_PIXELS)}


class Decoded(NamedTuple):
    stamp_ns: int
    frame: av.VideoFrame | None  # None if it is bad


class PacketDecoder:
    """Each packet with a picture is answered once. That is later, if the encoder reorders frames.

    After a loss the decoder is emptied. It then gives nothing until it has a whole picture again.
    """

    def __init__(self) -> None:
        self._decoder: av.VideoCodecContext | None = None
        self._numbers, self._gaps = FrameNumbers(), StampGaps()
        self._count = 0
        self._waiting: dict[int, int] = {}  # the stamp of each unanswered packet, by its count
        self._headers = b""

    def add(self, data: bytes, stamp_ns: int) -> list[Decoded]:
        units = units_of(data)
        codec, answers = codec_of(units), []
        if codec and not (self._decoder and self._decoder.name == codec):
            answers += self.finish()
            self._decoder = _open(codec)
        if not (decoder := self._decoder):
            return [Decoded(stamp_ns, None)]
        if decoder.name == "h264" and not self._numbers.follows_on(units):
            answers += self._give_up(decoder)
        if not has_picture(units, decoder.name):
            # Some encoders send their parameter sets apart, and FFmpeg wants them with a picture.
            self._headers = data if codec else self._headers + data * bool(self._headers)
            return answers
        packet, self._headers = av.Packet(self._headers + data), b""
        packet.pts = self._count = self._count + 1
        self._waiting[self._count] = stamp_ns
        return answers + self._decode(decoder, packet)

    def finish(self) -> list[Decoded]:
        """The frames that the decoder still holds."""
        decoder, self._decoder = self._decoder, None
        return self._decode(decoder, None) + self._unanswered(0) if decoder else []

    def _decode(
        self, decoder: av.VideoCodecContext, packet: "av.Packet[Any] | None"
    ) -> list[Decoded]:
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            return self._give_up(decoder)
        answers: list[Decoded] = []
        for frame in frames:
            if frame.pts is None or frame.pts not in self._waiting:
                continue
            if frame.is_corrupt or self._gaps.hides_loss(self._waiting[frame.pts], frame.key_frame):
                return answers + self._give_up(decoder)
            answers.append(Decoded(self._waiting.pop(frame.pts), frame))
        return self._unanswered(decoder.reorder_depth) + answers

    def _give_up(self, decoder: av.VideoCodecContext) -> list[Decoded]:
        decoder.flush_buffers()
        self._gaps.restart()
        return self._unanswered(0)

    def _unanswered(self, held: int) -> list[Decoded]:
        """All but the newest, which the decoder may be holding back."""
        oldest_first = sorted(self._waiting, key=self._waiting.__getitem__)
        dropped = oldest_first[: max(0, len(oldest_first) - held)]
        return [Decoded(self._waiting.pop(count), None) for count in dropped]


def _open(codec: str) -> av.VideoCodecContext:
    decoder = av.CodecContext.create(codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    # More threads would hold frames back, and hide damage.
    decoder.thread_count, decoder.options = 1, dict(OPTIONS)
    return decoder


def to_bgr(frame: av.VideoFrame, size: Size) -> Array:
    return frame.to_ndarray(width=size[0], height=size[1], format="bgr24", interpolation="AREA")
