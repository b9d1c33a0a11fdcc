"""Runs one or two models over sites or a recording."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.core.reduced import WorkingSize, full_size
from deepwl_ros.io.labels.label import Label
from deepwl_ros.io.labels.reader import by_frame_number, read_labels
from deepwl_ros.io.labels.sites import Site, find_sites, has_labels, site_folders
from deepwl_ros.io.mapping import ShoreMapper
from deepwl_ros.io.readers.ahead import prepared_ahead
from deepwl_ros.io.readers.frame import Frame
from deepwl_ros.io.readers.reader import EVERY_FRAME, read_stills
from deepwl_ros.io.readers.sampling import Sampling
from deepwl_ros.tools.evaluation.assessment import Assessment, Figures, overall
from deepwl_ros.tools.evaluation.gallery import Attempt, Gallery
from deepwl_ros.tools.evaluation.inventory import Inventory
from deepwl_ros.tools.evaluation.metrics import Truth
from deepwl_ros.tools.evaluation.predictions import Prediction, PredictionSource
from deepwl_ros.tools.evaluation.sight import sight_of


@dataclass(frozen=True)
class Recording:
    name: str
    frames: Iterable[Frame]
    labels: dict[str, Label]
    inventory: Inventory = field(default_factory=Inventory)


@dataclass
class Outcome:
    name: str
    assessments: list[Assessment]  # one for each model
    inventory: Inventory
    shore: ShoreMapper | None  # as the first model saw it
    topic: str = ""
    is_stills: bool = False
    gallery: Gallery = field(default_factory=Gallery)


@dataclass(frozen=True)
class EvaluationResult:
    names: list[str]  # of the models
    tolerance: float
    outcomes: list[Outcome]

    def figures(self, model: int) -> dict[str, Figures]:
        return {each.name: each.assessments[model].figures() for each in self.outcomes}

    def overall(self, model: int) -> Figures:
        return overall(self.figures(model).values())


def site_recording(site: Site, working: WorkingSize = full_size) -> Recording:
    frames = read_stills([path for path, _ in site.pairs], Sampling(EVERY_FRAME, working=working))
    return Recording(site.name, frames, {path.stem: label for path, label in site.pairs})


def find_recordings(
    data: Path,
    labels: Path | None,
    water: str | None,
    read: Callable[[Path], Iterable[Frame]],
    is_bag: bool,
    report: Report,
    working: WorkingSize = full_size,
) -> list[Recording]:
    """Labelled sites, or else whatever `read` makes frames of."""
    if data.is_dir() and not is_bag:
        folders = site_folders(data)
        if labels or has_labels(data):
            sites = find_sites(data, labels, water, report)
            return [site_recording(site, working) for site in sites]
        return [Recording(folder.resolve().name, read(folder), {}) for folder in folders]
    found = read_labels(labels, water, report) if labels else {}
    return [Recording(data.resolve().name, read(data), found | by_frame_number(found))]


def run_evaluation(
    recordings: Sequence[Recording],
    sources: Sequence[PredictionSource],
    tolerance: float,
    pictures: bool = False,
) -> EvaluationResult:
    outcomes = [
        _assess(recording, number, sources, tolerance, pictures)
        for number, recording in enumerate(recordings)
    ]
    return EvaluationResult([each.name for each in sources], tolerance, outcomes)


def _assess(
    recording: Recording,
    number: int,
    sources: Sequence[PredictionSource],
    tolerance: float,
    pictures: bool,
) -> Outcome:
    predictors = [each.begin(number) for each in sources]
    scouts = [each.look_ahead for each in predictors]
    inventory, navigation = recording.inventory, recording.inventory.navigation
    assessments = [Assessment(tolerance, navigation.span or ()) for _ in sources]
    shore = ShoreMapper(navigation, inventory.settings) if pictures else None
    outcome = Outcome(recording.name, assessments, inventory, shore)
    labelled = 0
    for frame in prepared_ahead(recording.frames, scouts, recording.name):
        outcome.topic, outcome.is_stills = frame.topic, frame.is_still
        label = recording.labels.get(Path(frame.name).stem)
        truth = Truth(label.water_for(frame.picture.size)) if label and frame.picture else None
        labelled += bool(truth)
        attempts = [
            _attempt(frame, predictor.answer(frame), truth, assessment, source.silence_scores_zero)
            for source, predictor, assessment in zip(
                sources, predictors, outcome.assessments, strict=True
            )
        ]
        if shore and attempts[0] and attempts[0].prediction.result:
            shore.add(frame, attempts[0].prediction.result)
            outcome.gallery.offer_closest(frame, attempts[0])
        if pictures and (truth or not recording.labels):
            outcome.gallery.offer_worst(frame, attempts, truth.water if truth else None)
    if recording.labels and not labelled:
        raise InputError(
            f"the labels name no frame of {recording.name}; its frames are called 000000, 000001..."
        )
    for source, assessment in zip(sources, outcome.assessments, strict=True):
        if not assessment.figures()["frames"]:
            raise InputError(f"{source.name} names no frame of {recording.name}")
    return outcome


def _attempt(
    frame: Frame,
    prediction: Prediction | None,
    truth: Truth | None,
    assessment: Assessment,
    silence_scores_zero: bool,
) -> Attempt | None:
    if prediction is None:
        assessment.add_unanswered(bool(truth) and silence_scores_zero)
        assessment.log.add_unanswered(frame)
        return None
    sight = sight_of(frame, prediction)
    assessment.log.add(frame, sight)
    marks = assessment.add(replace(frame, fault=prediction.fault), prediction.waterline, truth)
    return Attempt(prediction, sight, marks)
