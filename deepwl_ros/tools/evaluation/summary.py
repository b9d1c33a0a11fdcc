"""An evaluation's figures as tables and as JSON, and the thresholds that they may be held to."""

import json
import math
import operator
import re
from dataclasses import dataclass, field

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array
from deepwl_ros.io.writers.tables import cell_text, table
from deepwl_ros.tools.evaluation import glossary
from deepwl_ros.tools.evaluation.assessment import SURE, Assessment, Figures
from deepwl_ros.tools.evaluation.metrics import LABELS, Scores, columns, stability
from deepwl_ros.tools.evaluation.runner import EvaluationResult
from deepwl_ros.tools.evaluation.safety import OBJECT_SIZES
from deepwl_ros.tools.evaluation.verdict import Clock, verdict_of

FORMAT_VERSION = 1
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[object]
    rows: list[list[object]]
    meanings: dict[str, str] = field(default_factory=dict)  # a line for each column that needs one
    is_papers: bool = False


def tables(evaluation: EvaluationResult) -> list[Table]:
    """With two models, each site has a row for each."""
    many = len(evaluation.names) > 1
    runs = [
        (f"{outcome.name}: {name}" if many else outcome.name, assessment)
        for outcome in evaluation.outcomes
        for name, assessment in zip(evaluation.names, outcome.assessments, strict=True)
    ]
    rows = [(name, assessment.figures()) for name, assessment in runs]
    means = [
        (f"mean: {name}" if many else "mean", evaluation.overall(index))
        for index, name in enumerate(evaluation.names)
    ]
    if len(evaluation.outcomes) > 1 or not many:
        rows += means

    def listing(title: str, shown: glossary.Columns) -> Table:
        cells: list[list[object]] = [[name, *(each[key] for key in shown)] for name, each in rows]
        meanings = dict(shown.values())
        return Table(title, ["site", *meanings], cells, meanings, shown is glossary.PAPER)

    running = listing("Running", glossary.RUNNING)
    judged = [(name, assessment) for name, assessment in runs if assessment.scores]
    if not judged:
        return [running]
    objects: list[list[object]] = [
        [name, *(f"{each[f'found_{size}']} of {each[f'objects_{size}']}" for size in OBJECT_SIZES)]
        for name, each in rows
    ]
    return [
        listing(
            f"The paper's metrics, at a tolerance of {evaluation.tolerance:g} px", glossary.PAPER
        ),
        listing("What the scan tells a boat", glossary.SCAN),
        stability_table({name: assessment.scores for name, assessment in judged}),
        listing("Fractions of the image's columns", glossary.SAFETY),
        Table(
            "Objects in the water that were found",
            ["site", *(f"from {size} px" for size in OBJECT_SIZES)],
            objects,
            glossary.OBJECTS,
        ),
        listing(f"Points with a confidence of {SURE} or more", glossary.SURE),
        Table(
            "Confidence against the truth",
            ["site", "from", "fraction of points", "mean confidence", "fraction right"],
            [[name, *band] for name, assessment in judged for band in assessment.reliability()],
            glossary.RELIABILITY,
        ),
        running,
    ]


def stability_table(runs: dict[str, list[Scores]]) -> Table:
    def cell(values: Array) -> object:
        steadiness, deviation = stability(values)
        digits = 0 if deviation >= 100 else 3
        return f"{steadiness:+.3f} (sd {deviation:.{digits}f})" if deviation >= 0 else deviation

    rows = [[name, *map(cell, columns(scores))] for name, scores in runs.items()]
    return Table("Stability (Eq. 7)", ["site", *LABELS], rows, glossary.STABILITY, is_papers=True)


def verdicts(evaluation: EvaluationResult) -> list[str]:
    """For a terminal. Labelled sites are no trip, and have their tables."""
    texts = []
    for outcome in evaluation.outcomes:
        if outcome.is_stills and outcome.assessments[0].scores:
            continue
        for name, assessment in zip(evaluation.names, outcome.assessments, strict=True):
            clock = Clock(outcome.is_stills)
            verdict = verdict_of(assessment.log.trip(), assessment.figures(), clock)
            title = f"{outcome.name}, {name}" if len(evaluation.names) > 1 else outcome.name
            lines = [f"{title}: {verdict.headline}", *verdict.points, *outcome.inventory.lacks]
            texts.append("\n- ".join(map(cell_text, lines)))
    return texts


def as_text(evaluation: EvaluationResult) -> str:
    texts = [f"{each.title}\n\n{table(each.header, each.rows)}" for each in tables(evaluation)]
    return "\n\n".join([*texts, *verdicts(evaluation)])


def as_json(evaluation: EvaluationResult, losses: list[str]) -> str:
    def plain(figures: Figures) -> dict[str, float | None]:
        return {
            name: None if math.isnan(value) else round(value, 5) for name, value in figures.items()
        }

    models = [
        {
            "name": name,
            "sites": {site: plain(each) for site, each in evaluation.figures(index).items()},
            "mean": plain(evaluation.overall(index)),
            "faults": [
                {"site": outcome.name, "message": each.trouble.message}
                | plain({"first": each.first, "seconds": each.length, "blind": each.blind})
                for outcome in evaluation.outcomes
                for each in outcome.assessments[index].log.trip().spells()
            ],
        }
        for index, name in enumerate(evaluation.names)
    ]
    report = {
        "format": FORMAT_VERSION,
        "tolerance": evaluation.tolerance,
        "models": models,
        "losses": losses,
        "lacks": evaluation.outcomes[0].inventory.lacks,
    }
    return json.dumps(report, indent=2) + "\n"


class Requirement:
    """Such as "f1>=0.8"."""

    def __init__(self, text: str) -> None:
        parts = re.fullmatch(r"\s*(\w+)\s*([<>]=?)\s*(-?\d*\.?\d+)\s*", text)
        if not parts:
            raise InputError(f"--require is {text!r}; write it in quotes, like 'f1>=0.8'")
        self._name, self._sign, self._limit = parts[1].lower(), parts[2], float(parts[3])
        names = Assessment(1).figures()
        if self._name not in names:
            raise InputError(f"there is no figure {self._name}; require one of {', '.join(names)}")

    def failure(self, figures: Figures) -> str:
        value = figures[self._name]
        if COMPARISONS[self._sign](value, self._limit):
            return ""
        found = "could not be measured" if math.isnan(value) else f"is {value:.4g}"
        return f"{self._name} {found}, and must be {self._sign} {self._limit:g}"
