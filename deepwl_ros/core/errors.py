"""How a user is told of bad input."""

import sys
from collections.abc import Callable

Report = Callable[[str], None]  # takes one line about a loss that does not stop the run


def to_stderr(line: str) -> None:
    print(f"deepwl: {line}", file=sys.stderr)


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the way out."""
