"""The heading of each figure in the tables, and a line that says what it means."""

from deepwl_ros.tools.evaluation.metrics import LABELS, Scores
from deepwl_ros.tools.evaluation.near_banks import CRASH_BINS, NEAR, VERY_NEAR
from deepwl_ros.tools.evaluation.safety import FALSE_ALARM
from deepwl_ros.tools.evaluation.steadiness import FARTHEST

Columns = dict[str, tuple[str, str]]  # by the figure's name

_SCORES = (
    "The fraction of the drawn line that is within the tolerance of the true one. 1 is best.",
    "The fraction of the true line that has a drawn line within the tolerance. 1 is best.",
    "Recall as the paper prints it: right pixels over true pixels. It can be over 1.",
    "False positives: the drawn pixels in a frame that are beyond the tolerance. 0 is best.",
    "The skewness of the false pixels' distances. It is high when a few lie far from the rest.",
    "Precision and the usual recall in one number. 1 is best. It hardly notices a missed wall.",
)
PAPER: Columns = {
    "labelled": ("frames", "The frames that have a label."),
    **dict(zip(Scores.__annotations__, zip(LABELS, _SCORES, strict=True), strict=True)),
}
STABILITY = {
    "each value": "The mean less the median over the frames, divided by their standard deviation "
    "(sd). Far from 0, a few frames differ much from the rest. A small sd means steady results."
}
RUNNING: Columns = {
    "frames": ("results", "The frames that got a result."),
    "unanswered": ("no result", "The frames that the recorded results or the file leave out."),
    "bad_frames": ("bad frames", "The frames that were damaged or frozen."),
    "line_found": ("line found", "The fraction of frames with some line."),
    "unusable": ("unusable", "The fraction of frames that showed nothing of use."),
    "confidence": ("confidence", "The detector's own chance that a point is right. No line is 0."),
    "jitter": ("jitter px", "How far the line moves between frames, beyond the camera's motion."),
    "flicker": ("flicker", f"The fraction of points that jump over {FARTHEST:g} px."),
    "latency_ms": ("median ms", "The usual time for a frame."),
    "latency_p99_ms": ("99% ms", "The time that 99 frames in 100 stay under."),
}
SCAN: Columns = {
    "near_seen": (
        "near bank seen",
        f"The fraction of bearings with a bank within {NEAR:g} m that get its range. 1 is best.",
    ),
    "near_unknown": ("unknown", "The fraction of them that get no answer."),
    "near_wrong": ("wrong", "The fraction of them that are called clear, or much too far."),
    "crashes": (
        "crashes",
        f"The fraction of frames that miss {CRASH_BINS} degrees of bank within {VERY_NEAR:g} m.",
    ),
    "phantom": (
        "phantom",
        f"The fraction of bearings with over {NEAR:g} m of water that get a range under "
        f"{VERY_NEAR:g} m. The boat would stop for nothing.",
    ),
    "open": ("open", "The fraction of them that get a longer range, or are called clear."),
}
SAFETY: Columns = {
    "overclaim": ("water claimed past the edge", "The nearest line lies beyond the true one."),
    "unknown": ("unknown", "The column has no line."),
    "false_alarm": ("false alarm", f"The nearest line is over {FALSE_ALARM:g} px from any land."),
}
SURE: Columns = {
    "sure_share": ("fraction of points", "How much of the line is this sure."),
    "sure_right": ("fraction of them right", "How much of that is within the tolerance."),
}
OBJECTS = {"each value": "Things with water all round, by their size, that got a line."}
RELIABILITY = {"fraction right": "It is near the mean confidence if the confidence can be trusted."}
