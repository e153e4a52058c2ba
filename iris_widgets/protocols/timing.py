"""Read when each row of a protocol's spreadsheet applies."""

import re
from itertools import accumulate, pairwise

from iris_widgets.data.sheets import read_number
from iris_widgets.errors import InputError

Span = tuple[float, float]
Records = list[tuple[str, dict[str, str]]]

_DAY = r"(?:days? ?|d ?)?(-?\d+(?:[.,]\d+)?)"
_DAYS = re.compile(rf"{_DAY}(?: ?(?:[-\N{{EN DASH}}]|to) ?{_DAY})?", re.IGNORECASE)
_LENGTH = re.compile(r"(\d+(?:[.,]\d+)?) ?(d|days?|h|hrs?|hours?)?", re.IGNORECASE)


def spans_of(records: Records, plural: bool) -> list[Span]:
    """Return each row's first day and end, or else its step's number and the next. An empty time repeats the last.

    Under the `plural` heading, plain numbers might as well be lengths.
    """
    key = next(name for name in ("day", "step", "duration") if name in records[0][1])
    timed: Records = []
    for place, cells in records:
        if not (cells[key] or timed):
            raise InputError(f"The {key} in {place} is empty. Fill it in.")
        timed.append((place, cells) if cells[key] else timed[-1])
    return _by_day(timed, plural) if key == "day" else _by_step(timed)


def _by_step(records: Records) -> list[Span]:
    lengths: dict[str, float] = {}
    for place, cells in records:
        if (step := cells.get("step", place)) not in lengths:
            lengths[step] = _length(cells.get("duration", "1"), place)
    spans = dict(zip(lengths, pairwise(accumulate(lengths.values(), initial=0.0)), strict=True))
    return [spans[cells.get("step", place)] for place, cells in records]


def _by_day(records: Records, plural: bool) -> list[Span]:
    days = [_days("-".join(filter(None, [cells["day"], cells.get("end")])), place) for place, cells in records]
    starts, ranges = {own[0] for own in days}, [own for own in days if len(own) == 2]
    firsts = [own[0] for own in days]
    if not ranges and (firsts != sorted(firsts) or (plural and firsts[0] > 0)):
        raise InputError(
            "The days could be when each step starts, or how long it lasts. Head the column start day, with the rows "
            "in order, or duration."
        )
    # "Day 1, days 2-4, days 5-7" includes each last day, and "0-1, 1-4" does not.
    abutting = any(end > start and end in starts for start, end in ranges)
    inclusive = not abutting and any(end == start or end + 1 in starts or start - 1 in starts for start, end in ranges)
    spans = []
    for (start, *end), (place, cells) in zip(days, records, strict=True):
        if end:
            spans.append((start, end[0] + (inclusive or end[0] == start)))
        elif cells.get("duration"):
            spans.append((start, start + _length(cells["duration"], place)))
        else:  # within another row's range, a day is just that day; otherwise it lasts until the next
            later = [other for other in starts if other > start and not any(a <= start < b for a, b in ranges)]
            spans.append((start, min(later, default=start + 1)))
    return spans


def _days(text: str, place: str) -> list[float]:
    found = _DAYS.fullmatch(text)
    days = [read_number(part, place) for part in found.groups() if part] if found else []
    if not days or days != sorted(days) or days[-1] > 1000:
        raise InputError(
            f"{text!r} in {place} is not a day or a range of days. Write it as in 4, or 4 to 7, "
            "because a spreadsheet turns 4-7 into a date."
        )
    return days


def _length(text: str, place: str) -> float:
    if not (found := _LENGTH.fullmatch(text)) or not (length := read_number(found[1], place)):
        raise InputError(f"{text!r} in {place} is not a duration. Write it as in 2, 2 days or 48 h.")
    return length / 24 if (found[2] or "").lower().startswith("h") else length
