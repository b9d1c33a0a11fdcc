"""Whether a raw frame's `step` is true. A wrong one shears the picture into false lines."""

import numpy as np

from deepwl_ros.core.imaging import Array

SAMPLE_ROWS, SAMPLE_BYTES = 64, 64
CLEARLY = 0.9


def step_fault(data: Array, width: int, rows: int, pixel_bytes: int, step: int) -> str:
    """Spare bytes are often only padding, so the pixels decide: true neighbours are most alike.

    They are compared two apart, which in a mosaic gives the same colour.
    """
    frame, spacing = data[: rows * step], step // width
    steps = np.arange(step, min(data.size // rows, 2 * step) + 1)
    # Drivers pad rows to a multiple of 4 bytes or more.
    steps = steps[(steps == step) | (steps % 4 == 0)]
    if len(steps) > 1 and (best := _likest(frame, step, width * pixel_bytes, 2 * steps)):
        return f"its rows are {steps[best]} bytes apart"
    is_other_encoding = step % width == 0 and spacing != pixel_bytes
    if is_other_encoding and _likest(
        frame, step, width * pixel_bytes, 2 * np.array([pixel_bytes, spacing])
    ):
        return f"its pixels take {spacing} bytes each"
    return ""


def _likest(frame: Array, step: int, row_bytes: int, lags: Array) -> int:
    """The index of the lag at which bytes differ least. The first wins unless clearly beaten."""
    rows = np.linspace(0, (frame.size - lags.max()) // step - 1, SAMPLE_ROWS).astype(int)
    columns = np.linspace(0, row_bytes - 1, SAMPLE_BYTES).astype(int)
    at = (step * rows[:, None] + columns).ravel()
    differences = np.abs(frame[at + lags[:, None]].astype(np.int16) - frame[at]).mean(axis=1)
    differences[0] *= CLEARLY
    return int(differences.argmin())
