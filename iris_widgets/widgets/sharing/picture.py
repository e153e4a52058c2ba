"""Draw the three views as a PNG. Pillow does so in a tenth of the time that pyplot takes to import."""

import io
from datetime import datetime
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from iris_widgets.charts.palette import MISSING
from iris_widgets.widgets.buffers import unpacked_index
from iris_widgets.widgets.session import State

WIDTH, _HEIGHT, _SCALE = 900, 400, 2
_INK, _MUTED, _FAINT = "#1f2328", "#656d76", "#e4e6e8"
_MOST_CELLS, _MOST_KEYS, _MOST_BARS, _SHADES = 60_000, 18, 6, 64
_MAP = (16, 60, 330, 320)
_LINES = (570, 66, 250, 150)
_BARS = (730, 274, 110, 18)
"""Left, top, width and height."""


class _Sheet:
    """An image that is addressed in CSS pixels."""

    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH * _SCALE, _HEIGHT * _SCALE), "white")
        self._draw = ImageDraw.Draw(self.image)

    def text(self, x: float, y: float, text: str, colour: str = _INK, anchor: str = "lm", most: int = 200) -> None:
        line = " ".join(text.split())
        line = line if len(line) <= most else f"{line[: most - 1]}…"
        self._draw.text((x * _SCALE, y * _SCALE), line, colour, _font(), anchor)

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self._draw.rectangle([_SCALE * edge for edge in (x, y, x + width, y + height)], colour)

    def line(self, points: NDArray[np.float64], colour: str) -> None:
        if len(points) > 1:
            self._draw.line((points * _SCALE).ravel().tolist(), colour, 2 * _SCALE, "curve")


def draw_views(data: State, points: State, colouring: State, activity: State, axis: State, selection: State) -> bytes:
    """Draw what the parts of these names describe."""
    sheet = _Sheet()
    chosen = np.unpackbits(np.frombuffer(selection["bits"], np.uint8), count=data["cells"], bitorder="little") > 0
    facts = [f"{data['cells']:,}{' simulated' * data['simulated']} cells"]
    facts += [f"{chosen.sum():,} selected"] * bool(chosen.any())
    sheet.text(16, 16, f"IRIS Explorer: {', '.join(facts)}")
    sheet.text(WIDTH - 16, 16, f"As of {datetime.now():%Y-%m-%d %H:%M}. Run the notebook to click.", _MUTED, "rm")
    sheet.box(0, 32, WIDTH, 0.5, _FAINT)
    shown = chosen if chosen.any() else ~chosen
    if points["embedding"]:
        _cells(sheet, points, colouring, shown)
    else:
        sheet.text(16, 48, "The cells have no embedding yet.", _MUTED)
    if activity["pathways"]:
        _lines(sheet, activity, axis, shown)
        _bars(sheet, activity, shown)
    else:
        sheet.text(530, 48, "Nothing has been predicted or scored yet.", _MUTED)
    sheet.image.save(file := io.BytesIO(), "png", compress_level=2)
    return file.getvalue()


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf"), 11 * _SCALE)


def _cells(sheet: _Sheet, points: State, colouring: State, shown: NDArray[np.bool_]) -> None:
    left, top, width, height = _MAP
    sheet.text(left, 48, f"Cells, by {colouring['title']}" if colouring["title"] else "Cells", most=70)
    xy = np.frombuffer(points["xy"], np.float32).reshape(-1, 2)
    placed = np.flatnonzero(~np.isnan(xy[:, 0]))
    rows = np.random.default_rng(0).choice(placed, min(len(placed), _MOST_CELLS), replace=False)
    colours, index = _legend(sheet, colouring, rows)
    index = np.where(shown[rows], index, -1)
    order = np.argsort(index >= 0, kind="stable")
    unit = min(width / points["extent"][0], height / points["extent"][1]) / 2
    x, y = (_SCALE * (xy[rows[order]] * [unit, -unit] + [left + width / 2, top + height / 2])).astype(int).T
    ink = np.array([ImageColor.getrgb(colour)[:3] for colour in (*colours, _FAINT)], np.uint8)[index[order]]
    reach = int(np.clip(250 / np.sqrt(len(rows) + 1), 1, 5))
    down, across = np.argwhere(np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= reach + 0.3).T - reach
    pixels = np.array(sheet.image)
    pixels[y[:, None] + down, x[:, None] + across] = ink[:, None]
    sheet.image.paste(Image.fromarray(pixels))


def _legend(sheet: _Sheet, colouring: State, rows: NDArray[np.intp]) -> tuple[list[str], NDArray[np.integer]]:
    """Draw the key. Return its colours, and the place of each row among them, or -1."""
    left, top = _MAP[0] + _MAP[2] + 16, _MAP[1] + 8
    if colouring["kind"] == "plain":
        return [MISSING], np.zeros(len(rows), int)
    if colouring["kind"] == "groups":
        entries = colouring["entries"]
        for at, entry in enumerate(entries[:_MOST_KEYS]):
            sheet.box(left, top + 16 * at - 4, 8, 8, entry["colour"])
            sheet.text(left + 13, top + 16 * at, entry["label"], most=22)
        if (rest := len(entries) - _MOST_KEYS) > 0:
            sheet.text(left + 13, top + 16 * _MOST_KEYS, f"and {rest} more", _MUTED)
        return [entry["colour"] for entry in entries], unpacked_index(colouring["index"])[rows]
    stops = np.array([ImageColor.getrgb(stop)[:3] for stop in colouring["stops"]])
    places = np.linspace(0, len(stops) - 1, _SHADES)
    shades = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    colours = [f"#{shade.tobytes().hex()}" for shade in shades.astype(np.uint8)]
    for at, colour in enumerate(reversed(colours)):
        sheet.box(left, top + 2 * at, 8, 2, colour)
    for y, end in zip((top + 2 * _SHADES, top), colouring["domain"], strict=True):
        sheet.text(left + 13, y, f"{end:.3g}")
    values = np.frombuffer(colouring["values"], np.float32)[rows]
    missing = np.isnan(values) | (colouring["muteZero"] & (values == 0))
    return colours, np.where(missing, -1, np.interp(values, colouring["domain"], [0, _SHADES - 1])).astype(int)


def _lines(sheet: _Sheet, activity: State, axis: State, shown: NDArray[np.bool_]) -> None:
    left, top, width, height = _LINES
    if not axis["edges"]:
        sheet.text(530, 48, "The cells have no pseudotime yet.", _MUTED)
        return
    sheet.text(530, 48, f"{'Share called on' if activity['calls'] else 'Mean score'}, along pseudotime")
    bins, size = unpacked_index(axis["index"]), len(axis["edges"]) - 1
    means = []
    entries, index = activity["combinations"]["entries"], unpacked_index(activity["combinations"]["index"])
    rows = np.flatnonzero(shown & (bins >= 0) & (index >= 0))
    bins, index, cells = bins[rows], index[rows], np.bincount(bins[rows], minlength=size)
    for at, pathway in enumerate(activity["pathways"]):
        on = np.array([entry["on"][at] for entry in entries], float)
        values = on[index] if activity["calls"] else np.frombuffer(pathway["values"], np.float32)[rows]
        means.append(np.bincount(bins, values, size) / np.where(cells, cells, np.nan))
    known = np.nan_to_num(means)
    ends = (0, 1) if activity["calls"] or not known.any() else (min(known.min(), 0), max(known.max(), 0))
    for y, end in zip((top + height, top), ends, strict=True):
        sheet.box(left, y, width, 0.5, _FAINT)
        sheet.text(left - 5, y, f"{end:.0%}" if activity["calls"] else f"{end:.2g}", _MUTED, "rm")
    for x, edge in ((left, axis["edges"][0]), (left + width, axis["edges"][-1])):
        sheet.text(x, top + height + 11, f"{edge:.3g}", _MUTED, "mm")
    for at, (pathway, line) in enumerate(zip(activity["pathways"], means, strict=True)):
        path = [left + (np.arange(size) + 0.5) * width / size, np.interp(line, ends, [top + height, top])]
        for run in np.split(np.column_stack(path), np.flatnonzero(np.isnan(line))):
            sheet.line(run[~np.isnan(run[:, 1])], pathway["colour"])
        name = pathway["name"][:9] + "†" * pathway["unreliable"]
        sheet.text(left + width + 8, top + at * min(16, height / len(means)), name, pathway["colour"])


def _bars(sheet: _Sheet, activity: State, shown: NDArray[np.bool_]) -> None:
    left, top, width, height = _BARS
    entries, index = activity["combinations"]["entries"], unpacked_index(activity["combinations"]["index"])
    sizes = np.bincount(index[shown & (index >= 0)], minlength=len(entries))
    sheet.text(530, top - 18, f"Commonest combinations of {'calls' if activity['calls'] else 'high scores'}")
    for row, at in enumerate(np.argsort(-sizes, kind="stable")[: min(_MOST_BARS, np.count_nonzero(sizes))]):
        y, length = top + row * height, width * sizes[at] / sizes.max()
        sheet.text(left - 6, y + 6, entries[at]["label"], anchor="rm", most=30)
        sheet.box(left, y, length, 12, entries[at]["colour"])
        sheet.text(left + length + 4, y + 6, f"{sizes[at]:,}", _MUTED)
