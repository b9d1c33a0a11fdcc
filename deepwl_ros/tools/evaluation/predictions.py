"""Where the waterlines to be judged come from: a detector, a file, or the boat's own recording."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import rescale_points
from deepwl_ros.core.result import NOTHING_SEEN, Polyline, Waterline
from deepwl_ros.core.settings import Settings
from deepwl_ros.io.readers.frame import Frame, stamp_of
from deepwl_ros.io.readers.topics import WATERLINE
from deepwl_ros.io.recorded import RecordedPipeline
from deepwl_ros.io.writers.detections import read_detections
from deepwl_ros.io.writers.ros_messages import waterline_from
from deepwl_ros.pipeline import Result

MOST_WAITING = 1000  # recorded results whose frames have not come yet


@dataclass(frozen=True)
class Prediction:
    waterline: Waterline
    fault: str = ""  # what was wrong with the picture
    result: Result | None = None  # where a pipeline ran
    turns: int = 0  # quarter turns that set the frame upright


@dataclass(frozen=True)
class Predictor:
    answer: Callable[[Frame], Prediction | None]
    # Another thread calls this first, to share the work.
    look_ahead: Callable[[Frame], Frame] = lambda frame: frame


@dataclass(frozen=True)
class PredictionSource:
    name: str
    begin: Callable[[int], Predictor]  # starts on the recording of that number
    silence_scores_zero: bool = False


def detecting(name: str, settings: Settings) -> PredictionSource:
    def begin(_: int) -> Predictor:
        pipeline = RecordedPipeline(settings)

        def answer(frame: Frame) -> Prediction:
            detection = pipeline.detect(frame)
            waterline, result = detection.waterline, pipeline.pipeline.measure(detection)
            return Prediction(waterline or NOTHING_SEEN, detection.fault, result, detection.turns)

        return Predictor(answer, pipeline.look_ahead)

    return PredictionSource(name, begin)


def models_in(folder: Path, settings: Settings) -> Settings:
    """`settings` with the models that `deepwl adapt` or `deepwl export` wrote to `folder`."""
    names = {"scout_model": "scout.onnx", "detect_model": f"wldetectnet_{settings.search}.onnx"}
    found = {key: str(folder / name) for key, name in names.items() if (folder / name).exists()}
    if not found:
        raise InputError(f"{folder} holds neither {' nor '.join(names.values())}")
    return replace(settings, **found)  # type: ignore[arg-type]


def from_files(paths: tuple[Path, ...]) -> PredictionSource:
    def begin(number: int) -> Predictor:
        found = read_detections(paths[number])

        def answer(frame: Frame) -> Prediction | None:
            if not (waterline := found.get(Path(frame.name).stem)):
                return None
            width, height = frame.picture.size if frame.picture else (0, 0)
            return Prediction(replace(waterline, width=width, height=height), frame.fault)

        return Predictor(answer)

    return PredictionSource(", ".join(path.name for path in paths), begin, silence_scores_zero=True)


def as_recorded() -> PredictionSource:
    def begin(_: int) -> Predictor:
        waiting: dict[int | None, tuple[Waterline, float]] = {}

        def answer(frame: Frame) -> Prediction | None:
            for kind, message, time in frame.sensor_messages:
                if kind == WATERLINE:
                    waiting[stamp_of(message.header)] = waterline_from(message), time
                if len(waiting) > MOST_WAITING:
                    del waiting[next(iter(waiting))]
            if frame.stamp_ns not in waiting:
                return None
            waterline, time = waiting.pop(frame.stamp_ns)
            # The bag may hold a smaller copy of the frames than the node saw.
            seen = (waterline.width, waterline.height)
            size = frame.picture.size if frame.picture else seen
            lines = tuple(
                Polyline(rescale_points(line.points, seen, size), line.confidences)
                for line in waterline.polylines
            )
            latency = max(time - frame.time, waterline.processing_time)
            scaled = Waterline(waterline.status, *size, lines, timings={"recorded": latency})
            return Prediction(scaled, frame.fault)

        return Predictor(answer)

    return PredictionSource("recorded", begin)
