"""Whether adapting helped, by labels or by the teacher, and a page that shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deepwl_ros.core.result import TOLERANCE
from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.detector import Detector
from deepwl_ros.io.labels.sites import Site
from deepwl_ros.io.writers.overlay import draw_comparison
from deepwl_ros.io.writers.tables import table
from deepwl_ros.tools.evaluation.agreement import Change, TaughtFrame, changes, held_out_agreement
from deepwl_ros.tools.evaluation.document import as_jpeg, document, figure
from deepwl_ros.tools.evaluation.page import page
from deepwl_ros.tools.evaluation.predictions import detecting
from deepwl_ros.tools.evaluation.runner import run_evaluation, site_recording
from deepwl_ros.tools.evaluation.summary import tables

NAMES = ("before", "after")
MOST_SHOWN = 6
AGREEMENT_NOISE = 0.02  # the teacher's line is coarse, so a better one may agree a little less
NOT_ACCURACY = (
    "Agreement is not accuracy: the teacher is a model too, and makes its own mistakes. Look at "
    "the frames below. For accuracy, correct some frames and give them as --check."
)


@dataclass(frozen=True)
class Verdict:
    change: str
    is_worse: bool
    table: str = ""


def judge_on_labels(
    sites: Sequence[Site], before: Settings, after: Settings, report: Path
) -> Verdict:
    running = list(map(detecting, NAMES, (before, after)))
    evaluation = run_evaluation([site_recording(site) for site in sites], running, TOLERANCE, True)
    report.write_text(page(evaluation, []), encoding="utf-8", errors="replace")
    scores = tables(evaluation)[0]
    old, new = (evaluation.overall(index)["f1"] for index in range(2))
    change = f"F1 went from {old:.3f} to {new:.3f} on {sum(map(len, sites))} held-out frames"
    return Verdict(change, new < old, table(scores.header, scores.rows))


def judge_on_teacher(
    frames: Sequence[TaughtFrame], before: Detector, after: Detector, report: Path
) -> Verdict:
    found = changes(frames, before, after)
    old, new = held_out_agreement(found)
    count = sum(frame.is_held_out for frame in frames)
    change = (
        f"Agreement with the teacher went from {old:.3f} to {new:.3f} on {count} held-out frames"
    )
    parts = [
        f'<div class="verdict"><strong>{change}.</strong><p>{NOT_ACCURACY}</p></div>',
        "<p>It is 1 where the two lines lie within 10 px of each other all along.</p>",
        "<h2>The frames that changed most</h2>",
        "<p>The detector's line is blue. The teacher's is red.</p>",
        f'<div class="pairs">{"".join(map(_before_and_after, found[:MOST_SHOWN]))}</div>',
    ]
    report.write_text(document("What adapting changed", parts), encoding="utf-8", errors="replace")
    return Verdict(change, new < old - AGREEMENT_NOISE)


def _before_and_after(change: Change) -> str:
    frame = change.frame
    return "".join(
        figure(
            as_jpeg(draw_comparison(frame.image, waterline, frame.water)),
            frame.name,
            f"{frame.name}, {name}",
            f"agreement {agreement:.2f}",
        )
        for name, waterline, agreement in zip(
            NAMES, change.waterlines, change.agreements, strict=True
        )
    )
