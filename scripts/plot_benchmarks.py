"""Draw docs/benchmarks.svg from the first table of docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"

table = re.search(r"(^\|.*\n)+", (DOCS / "benchmarks.md").read_text(), re.MULTILINE)[0]
header, _, *rows = (
    [cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.splitlines()
)
figure = Figure(figsize=(7.5, 4), layout="constrained")
axes = figure.subplots()
for row in (dict(zip(header, cells, strict=True)) for cells in rows):
    quoted = "quoted" in row["F1 is"]
    point = float(row["time"]), float(row["`val`"])
    axes.plot(
        *point, "s" if quoted else "o", fillstyle="none" if quoted else "full", label=row["method"]
    )
axes.set(
    xscale="log",
    ylim=(0, 1),
    xlabel="time over LR-ASPP's network, one thread",
    ylabel="mean F1 at 10 px on val",
)
axes.xaxis.set_major_formatter("{x:g}")
axes.grid(alpha=0.3)
figure.legend(loc="outside right center", title="open squares: F1 is quoted")
with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "deepwl"}):
    figure.savefig(DOCS / "benchmarks.svg", metadata={"Date": None})
