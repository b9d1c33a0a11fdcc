"""A trial as one HTML file that needs nothing else."""

import base64
from html import escape

import numpy as np

from deepwl_ros.core.imaging import Array
from deepwl_ros.io.readers.frame import STILLS_PER_SECOND
from deepwl_ros.io.writers.tables import cell_text
from deepwl_ros.tools.evaluation.runner import EvaluationResult, Outcome
from deepwl_ros.tools.evaluation.summary import Table, tables

COLOURS = ("#1f5fd6", "#d9730d")
WIDTH, HEIGHT, LEFT, FOOT, HEAD = 560, 190, 44, 38, 10
MOST_POINTS = 500
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;
  max-width: 1180px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccd } h3 { margin-bottom: .3em }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .8em; text-align: right; border-bottom: 1px solid #e3e6ee;
  white-space: nowrap }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
.pairs { display: grid; gap: 1em;
  grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
figure { margin: 0 } img, svg { width: 100%; display: block } figcaption, svg { font-size: 13px }
.loss { background: #fff3d6; padding: .5em .8em }
"""


def page(trial: EvaluationResult, losses: list[str]) -> str:
    title = escape("Waterline report: " + ", ".join(each.name for each in trial.outcomes))
    legend = " against ".join(
        f'<b style="color:{colour}">{escape(name)}</b>'
        for name, colour in zip(trial.contenders, COLOURS, strict=False)
    )
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">",
            f"<title>{title}</title><style>{STYLE}</style><h1>{title}</h1>",
            f"<p>Results of {legend}. Lengths are pixels of a 1440x1080 frame.</p>",
            *(f'<p class="loss">{escape(loss)}</p>' for loss in losses),
            *map(_table, tables(trial)),
            *(_outcome(each, trial.contenders) for each in trial.outcomes),
            "</html>\n",
        ]
    )


def _table(table: Table) -> str:
    def row(tag: str, values: list[object]) -> str:
        return (
            "<tr>"
            + "".join(f"<{tag}>{escape(cell_text(each))}</{tag}>" for each in values)
            + "</tr>"
        )

    body = row("th", table.header) + "".join(row("td", values) for values in table.rows)
    return f'<h3>{escape(table.title)}</h3><div class="scroll"><table>{body}</table></div>'


def _outcome(outcome: Outcome, contenders: list[str]) -> str:
    figures = (
        f'<figure><img alt="{escape(exhibit.frame)}" '
        f'src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
        f"<figcaption>{escape(f'{exhibit.frame}, {name}: {caption}')}</figcaption></figure>"
        for exhibit in outcome.gallery.worst
        for name, (caption, jpeg) in zip(contenders, exhibit.views, strict=True)
    )
    return (
        f"<h2>{escape(outcome.name)} {escape(outcome.topic)}</h2>"
        f'<div class="pairs">{_chart(outcome, "confidence", "Mean confidence", np.fmin)}'
        f"{_chart(outcome, 'latency_ms', 'Latency in ms', np.fmax)}</div>"
        "<h3>The worst frames</h3><p>The estimate is blue. The truth, if labelled, is red.</p>"
        f'<div class="pairs">{"".join(figures)}</div>'
    )


def _chart(outcome: Outcome, name: str, title: str, worse: np.ufunc) -> str:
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
        f'<figure><h3>{title}</h3><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'aria-label="{title}">{"".join(parts)}</svg></figure>'
    )
