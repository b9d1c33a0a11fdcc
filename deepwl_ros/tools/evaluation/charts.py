"""A figure of each frame along the clock, as SVG."""

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.io.readers.frame import STILLS_PER_SECOND
from deepwl_ros.tools.evaluation.runner import Outcome

COLOURS = ("#1f5fd6", "#d9730d")  # of the models
WIDTH, HEIGHT, LEFT, FOOT, HEAD = 560, 190, 44, 38, 10
MOST_POINTS = 500


def chart(outcome: Outcome, name: str, title: str, worse: np.ufunc) -> str:
    """A long recording is thinned to its worst values, so that no dropout is averaged away."""
    curves: list[Array] = []
    for assessment in outcome.assessments:
        times, values = assessment.series("time"), assessment.series(name)
        starts = np.arange(0, len(times), -(-len(times) // MOST_POINTS))
        curve = np.column_stack([times[starts], worse.reduceat(values, starts)])
        curves.append(curve[~np.isnan(curve[:, 1])])
    end, top = np.vstack([*curves, (0.1, 1)]).max(axis=0)
    floor, scale = HEIGHT - FOOT, np.array([WIDTH - LEFT - 20, HEAD + FOOT - HEIGHT]) / (end, top)
    parts = []
    for share in (0, 0.5, 1):
        x, y = (LEFT, floor) + share * scale * (end, top)
        moment = (
            round(share * end * STILLS_PER_SECOND) if outcome.is_stills else round(share * end, 1)
        )
        parts += [
            f'<path d="M{LEFT} {y:.0f}H{WIDTH - 20}" stroke="#dde"/>',
            f'<text x="{LEFT - 6}" y="{y + 4:.0f}" text-anchor="end">{share * top:.3g}</text>',
            f'<text x="{x:.0f}" y="{floor + 16}" text-anchor="middle">{moment:g}</text>',
        ]
    axis = "picture" if outcome.is_stills else "seconds"
    parts.append(f'<text x="{WIDTH // 2}" y="{HEIGHT - 4}">{axis}</text>')
    for curve, colour in zip(curves, COLOURS, strict=False):
        points = " ".join(
            f"{x:.1f},{y:.1f}"
            for x, y in (LEFT, floor) + curve.repeat(1 + (len(curve) == 1), axis=0) * scale
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" '
            'stroke-width="1.6" stroke-linecap="round"/>'
        )
    return (
        f'<figure><h4>{title}</h4><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'aria-label="{title}">{"".join(parts)}</svg></figure>'
    )
