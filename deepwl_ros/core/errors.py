"""How a user is told of bad input."""

from collections.abc import Callable

Report = Callable[[str], None]  # takes one line about a loss that does not stop the run


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the way out."""
