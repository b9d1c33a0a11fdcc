from pathlib import Path

import click

from deepwl_ros.cli.options import EXISTING, PATH
from deepwl_ros.core.errors import InputError


@click.command()
@click.argument("run", type=EXISTING)
@click.option(
    "--output",
    "-o",
    type=PATH,
    help="A folder, or an .onnx file for one checkpoint. [default: beside the checkpoints]",
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    help="The min_confidence for WLdetectNet to carry.",
)
@click.option("--stride", type=click.IntRange(1), help="The stride h for WLdetectNet to carry.")
def export(run: Path, output: Path | None, threshold: float | None, stride: int | None) -> None:
    """Turn RUN, a checkpoint or a folder of them, into ONNX models checked against torch."""
    from deepwl_ros.training.export import export as export_checkpoint

    names = ("scout.pt", "wldetectnet_*.pt", "teacher_head.pt")
    in_folder = [path for name in names for path in sorted(run.glob(name))]
    checkpoints = in_folder if run.is_dir() else [run]
    if not checkpoints:
        raise InputError(f"no scout or WLdetectNet in {run}; name the output of `deepwl train`")
    one_file = output if output and output.suffix == ".onnx" else None
    if one_file and len(checkpoints) > 1:
        raise InputError(f"{run} holds {len(checkpoints)} networks; give --output a folder")
    for checkpoint in checkpoints:
        target = one_file or (output or checkpoint.parent) / f"{checkpoint.stem}.onnx"
        gap = export_checkpoint(checkpoint, target, threshold, stride)
        click.echo(f"Wrote {target}; it differs from torch by at most {gap:.1e}")
