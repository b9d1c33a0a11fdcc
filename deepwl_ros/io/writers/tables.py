"""Markdown tables that also line up in a terminal."""

import math
import re
from collections.abc import Iterable, Sequence


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.{0 if abs(value) >= 100 else 3}f}"
    return " ".join(str(value).split())


def _cell(value: object) -> str:
    # A site's name is the user's text, and must not turn into markup.
    return re.sub(r"([|<>\[\]*`\\])", r"\\\1", cell_text(value))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in [header, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
