"""The errors and warnings that users are meant to read."""

from collections.abc import Iterable
from numbers import Integral


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the remedy; nothing was changed."""


class IrisWarning(UserWarning):
    """The result stands, but there is something to know about it."""


def listed(values: Iterable[object], most: int = 8) -> str:
    """Quote values for a message, cutting a long list short."""
    names = [repr(str(value)) for value in values]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest if names else "none"


def check_table(table: object, what: str, *columns: str) -> None:
    """Refuse what is not a table with these columns."""
    if not set(columns) <= set(getattr(table, "columns", ())):
        raise InputError(f"Expected {what}, a table with the columns {listed(columns, 12)}.")


def check_choice(value: object, choices: Iterable[object], what: str) -> None:
    """Refuse an option that does not exist."""
    if value not in (choices := list(choices)):
        raise InputError(f"There is no {what} {value!r}. Choose from {listed(choices)}.")


def whole_number(value: object, name: str, least: int, most: int) -> int:
    """Check an argument, and turn NumPy's integers into Python's."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number between {least:,} and {most:,}, not {value!r}.")
    return int(value)


def checked_seed(seed: object) -> int:
    """Refuse a seed that not every random generator takes."""
    return whole_number(seed, "seed", 0, 2**32 - 1)
