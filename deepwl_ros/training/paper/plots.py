"""The experiments' plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from deepwl_ros.io.files import replacing


def plot(
    path: Path,
    title: str,
    axis: str,
    x: Sequence[float] | Sequence[str],
    f1: Mapping[str, Sequence[float]],
) -> str:
    """Plot F1 for each method, and return the Markdown that shows it."""
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for label, values in f1.items():
        axes.plot(x, values, "o", markersize=7 if len(x) < 20 else 3, label=label)
    axes.set(title=title, xlabel=axis, ylabel="F1 at 10 px", ylim=(-0.02, 1.02))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=len(f1))
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)
    return f"![{title}]({path.name})"
