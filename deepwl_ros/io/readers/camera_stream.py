"""A camera topic's messages, of rclpy or of rosbags, as frames that are ready to be decoded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import check_size
from deepwl_ros.core.reduced import Reduced, WorkingSize
from deepwl_ros.io.image_codecs import reduce_message
from deepwl_ros.io.readers.frame import nanoseconds
from deepwl_ros.io.video.bitstream import is_video

if TYPE_CHECKING:
    from deepwl_ros.io.video.decoder import Decoded, PacketDecoder

AWAITING_KEY_FRAME = (
    "the video waits for a key frame, as it does at its start and after a lost packet; "
    "have the camera send one, with its parameter sets, every half second"
)


@dataclass(frozen=True)
class CameraFrame:
    stamp_ns: int | None  # None if the message is damaged
    frame_id: str
    decode: Callable[[WorkingSize], Reduced]  # raises InputError for a bad frame


class CameraStream:
    """Give it every message, even of frames that are not used: video builds on those too."""

    def __init__(self, deserialize: Callable[[str, bytes], Any]) -> None:
        self._deserialize = deserialize
        self._video: PacketDecoder | None = None
        self._frame_id = ""  # the last that could be read

    def add(self, kind: str, data: bytes) -> list[CameraFrame]:
        try:
            message = self._deserialize(kind, data)
        except InputError as error:
            return [CameraFrame(None, self._frame_id, partial(_refuse, str(error)))]
        # Foxglove's video has a header's two fields, but no header.
        header = getattr(message, "header", message)
        stamp_ns = nanoseconds(message.timestamp if header is message else header.stamp)
        self._frame_id = header.frame_id
        if hasattr(message, "step") or not is_video(bytes(message.data[:4])):
            return [CameraFrame(stamp_ns, self._frame_id, partial(reduce_message, message))]
        # FFmpeg is large, so only a video topic loads it.
        from deepwl_ros.io.video.decoder import PacketDecoder

        self._video = self._video or PacketDecoder()
        return self._frames(self._video.add(bytes(message.data), stamp_ns))

    def finish(self) -> list[CameraFrame]:
        return self._frames(self._video.finish()) if self._video else []

    def _frames(self, decoded: "list[Decoded]") -> list[CameraFrame]:
        return [
            CameraFrame(each.stamp_ns, self._frame_id, partial(_reduce, each)) for each in decoded
        ]


def _reduce(decoded: "Decoded", working: WorkingSize) -> Reduced:
    from deepwl_ros.io.video.decoder import to_bgr

    if (frame := decoded.frame) is None:
        raise InputError(AWAITING_KEY_FRAME)
    check_size(frame.width, frame.height)
    return Reduced.of((frame.width, frame.height), partial(to_bgr, frame), working)


def _refuse(fault: str, _: WorkingSize) -> Reduced:
    raise InputError(fault)
