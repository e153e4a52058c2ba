"""Lay a screen's conditions out on plates."""

from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.exports import export_tables, spread
from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError, check_table, checked_seed, whole_number

PLATES = {24: (4, 6), 96: (8, 12)}
MOST_REPLICATES, MOST_PLATES = 12, 200
_PLACE = ("plate", "well", "row", "column", "condition")


def plate_map(
    design: pd.DataFrame,
    wells: int = 96,
    replicates: int = 1,
    *,
    shuffle: bool = True,
    seed: int = 0,
    into: AnnData | None = None,
) -> pd.DataFrame:
    """Give each condition of `design_screen` its wells, one whole replicate after another.

    Parameters
    ----------
    wells
        24 or 96.
    shuffle
        Whether to place each replicate at random, so that a plate's edge or a gradient does not pass for a signal.
    into
        An AnnData that keeps the map, as the record `plates`.

    Returns
    -------
    For each `plate` and `well`: its `row` and `column`; the `condition`, its `kind` and `replicate`; an empty
    `barcode` to fill in; and on or off in a column for each pathway and step, as in `Wnt step 2`. `read_screen`
    takes it as the condition sheet.
    """
    check_table(design, "a design", "condition", "kind", "step", "pathway", "on")
    if wells not in PLATES:
        raise InputError(f"A plate has 24 or 96 wells, not {wells!r}.")
    replicates = whole_number(replicates, "replicates", 1, MOST_REPLICATES)
    rng = np.random.default_rng(checked_seed(seed))
    states = design.assign(
        factor=design["pathway"] + " step " + design["step"].astype(str), on=np.where(design["on"], "on", "off")
    )
    media = spread(states, ["condition", "kind"], "factor", "on").reset_index()
    if replicates * len(media) > MOST_PLATES * wells:
        raise InputError(
            f"That takes over {MOST_PLATES} plates, which is the limit. Use fewer conditions or replicates."
        )

    order = np.tile(np.arange(len(media)), (replicates, 1))
    plate, row, column = np.unravel_index(np.arange(order.size), (MOST_PLATES, *PLATES[wells]))
    letters = np.array(list(ascii_uppercase), object)[row]
    table = pd.DataFrame({"plate": plate + 1, "well": letters + (column + 1).astype(str).astype(object)})
    table = table.assign(row=letters, column=column + 1, barcode="", replicate=np.arange(order.size) // len(media) + 1)
    table = table.join(media.iloc[(rng.permuted(order, axis=1) if shuffle else order).ravel()].reset_index(drop=True))
    if into is not None:
        arguments = {"wells": wells, "replicates": replicates, "shuffle": shuffle, "seed": seed}
        tables, rests_on = {"wells": table[[*_PLACE, "kind", "replicate"]]}, (keys.whole_record(keys.DESIGN_RECORD),)
        store.write(into, keys.PLATES_RECORD, {"arguments": arguments}, tables=tables, derived_from=rests_on)
    return table


def export_plate_map(plates: pd.DataFrame, path: StrPath, *, overwrite: bool = False) -> Path:
    """Write what `plate_map` returns to an xlsx, CSV or TSV file, and return the file's path.

    A workbook also draws each plate on a sheet. A file with other content, such as the barcodes that you
    filled in, is replaced only with `overwrite`.
    """
    check_table(plates, "a plate map", *_PLACE)
    factors = plates.columns.str.extract(r"(.+) step (\d+)$").set_axis(plates.columns).dropna()
    text = plates["condition"].astype(str)
    for step, own in factors.groupby(1)[0]:
        added = [" + ".join(own[on]) or "nothing" for on in (plates[own.index] == "on").to_numpy()]
        text += f"\n{step}: " + np.array(added, object)
    sheets = {"Wells": plates}
    for plate, wells in plates.assign(text=text).groupby("plate"):
        sheets[f"Plate {plate}"] = wells.pivot(index="row", columns="column", values="text").reset_index(names="")
    return export_tables(sheets, path, overwrite)
