"""An evaluation as one HTML file that needs nothing else. The verdict comes first."""

from collections.abc import Iterable, Iterator
from html import escape

import numpy as np

from deepwl_ros.io.writers.tables import cell_text
from deepwl_ros.tools.evaluation.bands import bands_of, slot_edges, strip
from deepwl_ros.tools.evaluation.charts import COLOURS, chart
from deepwl_ros.tools.evaluation.document import document, figure
from deepwl_ros.tools.evaluation.runner import EvaluationResult, Outcome
from deepwl_ros.tools.evaluation.summary import Table, tables
from deepwl_ros.tools.evaluation.track_map import TrackMap
from deepwl_ros.tools.evaluation.trip import Trip
from deepwl_ros.tools.evaluation.verdict import Clock, place_of, verdict_of


def page(evaluation: EvaluationResult, losses: list[str]) -> str:
    title = "Waterline report: " + ", ".join(each.name for each in evaluation.outcomes)
    legend = " against ".join(
        f'<b style="color:{colour}">{escape(name)}</b>'
        for name, colour in zip(evaluation.names, COLOURS, strict=False)
    )
    return document(
        title,
        [
            *(part for each in evaluation.outcomes for part in _outcome(each, evaluation, losses)),
            "<h2>Figures</h2>",
            f"<p>Results of {legend}. Lengths are pixels of a 1440x1080 frame.</p>",
            *map(_table, sorted(tables(evaluation), key=lambda table: table.is_papers)),
            *(
                f'<h3>Frame by frame: {escape(f"{each.name} {each.topic}")}</h3><div class="pairs">'
                f"{chart(each, 'confidence', 'Mean confidence', np.fmin)}"
                f"{chart(each, 'latency_ms', 'Latency in ms', np.fmax)}</div>"
                for each in evaluation.outcomes
            ),
        ],
    )


def _outcome(outcome: Outcome, evaluation: EvaluationResult, losses: list[str]) -> Iterator[str]:
    clock, trips = Clock(outcome.is_stills), [each.log.trip() for each in outcome.assessments]
    names = [f"{name}: " * (len(trips) > 1) for name in evaluation.names]
    if len(evaluation.outcomes) > 1:
        yield f"<h2>{escape(outcome.name)}</h2>"
    for name, trip, assessment in zip(names, trips, outcome.assessments, strict=True):
        verdict = verdict_of(trip, assessment.figures(), clock)
        grade = "clean" if verdict.is_clean else "blind" if trip.steps["blind"].any() else ""
        yield (
            f'<div class="verdict {grade}"><strong>{escape(name + verdict.headline)}</strong>'
            f"{_list(verdict.points)}</div>"
        )
    if not outcome.assessments[0].scores:
        yield (
            '<p class="note">With no labels, this is the detector\'s own account. '
            "A thing that it took for water shows only in the pictures.</p>"
        )
    if outcome is evaluation.outcomes[0] and (lacks := [*losses, *outcome.inventory.lacks]):
        yield f'<div class="loss"><b>What the report lacks</b>{_list(lacks)}</div>'
    if not outcome.is_stills:
        yield f"<h3>{escape(names[0])}Along the trip</h3>{_along(outcome, trips[0], clock)}"
    for name, trip in zip(names, trips, strict=True):
        rows: list[list[object]] = [
            [each.trouble.message, clock.moment(each.first), *map(clock.length, each[2:])]
            for each in trip.spells()
        ]
        header: list[object] = ["cause and cure", "first at", "in all", "blind"]
        yield _table(Table(f"{name}What went wrong", header, rows), "wrap") * bool(rows)
    yield from _pictures(outcome, names, trips[0], clock)


def _list(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"


def _along(outcome: Outcome, trip: Trip, clock: Clock) -> str:
    track, gallery = outcome.inventory.navigation.track, outcome.gallery
    note, bands = "Each stretch shows its worst moment.", bands_of(trip)
    maps = [""] * len(bands)
    if track:
        shore = outcome.shore.pieces() if outcome.shore else []
        drawing = TrackMap(track, slot_edges(trip), shore)
        worst = [(str(number), each.time) for number, each in enumerate(gallery.worst, 1)]
        closest = [("C", gallery.closest.time)] if gallery.closest else []
        maps = list(map(drawing.svg, bands, ([], worst, closest)))
        longitude, latitude = track.degrees(track.places[:1])[0]
        note += (
            f" S is the start, at latitude {latitude:.5f} and longitude {longitude:.5f}."
            " Numbers are the worst frames."
            + " C is the closest approach." * bool(closest)
            + " The brown line is the shore that was seen." * bool(shore)
            + " The track has a gap where the GPS had no fix." * (len(track.stretches()) > 1)
        )
    ends = "".join(f"<span>{clock.moment(part * trip.length)}</span>" for part in (0, 0.5, 1))
    cards = "".join(
        f'<figure><h4>{band.title}</h4>{drawn}{strip(band)}<div class="ends note">{ends}</div>'
        f"<figcaption>{' '.join(_key(*each) for each in band.legend)}</figcaption></figure>"
        for band, drawn in zip(bands, maps, strict=True)
    )
    return f'<div class="grid">{cards}</div><p class="note">{note}</p>'


def _key(words: str, colour: str) -> str:
    return f'<span class="key"><span style="color:{colour}">&#9632;</span> {words}</span>'


def _pictures(outcome: Outcome, names: list[str], trip: Trip, clock: Clock) -> Iterator[str]:
    def shown(label: str, frame: str, time: float, view: tuple[str, bytes]) -> str:
        when = frame if clock.is_stills else f"{clock.moment(time - trip.start)}, frame {frame}"
        return figure(view[1], frame, label + when, view[0])

    figures = (
        shown(f"({number}) {name}", exhibit.frame, exhibit.time, view)
        for number, exhibit in enumerate(outcome.gallery.worst, 1)
        for name, view in zip(names, exhibit.views, strict=True)
    )
    order = (
        "Those that miss a near bank come first, then those with a low F1. The truth is red."
        if outcome.assessments[0].scores
        else "Blind frames come first, then those that miss the most of their line."
    )
    yield (
        f'<h3>The worst frames</h3><p class="note">{order} The line is blue. Yellow is land that '
        "was not confirmed, which still gives a range.</p>"
        f'<div class="{"pairs" if len(names) > 1 else "grid"}">{"".join(figures)}</div>'
    )
    if (closest := outcome.gallery.closest) and trip.closest:
        view = place_of(trip.closest.nearest), closest.views[0][1]
        yield (
            '<h3>The closest approach</h3><div class="pairs">'
            f"{shown(names[0], closest.frame, closest.time, view)}</div>"
        )


def _table(table: Table, style: str = "") -> str:
    def row(tag: str, values: list[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell_text(each))}</{tag}>' for each in values)}</tr>"

    body = row("th", table.header) + "".join(row("td", values) for values in table.rows)
    meanings = "".join(
        f"<div><dt>{escape(name)}:</dt> <dd>{escape(meaning)}</dd></div>"
        for name, meaning in table.meanings.items()
    )
    return (
        f'<h3>{escape(table.title)}</h3><div class="scroll {style}"><table>{body}</table></div>'
        + f"<dl>{meanings}</dl>" * bool(meanings)
    )
