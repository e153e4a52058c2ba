"""Which screen each cell belongs to, and whether a pathway has the labels to be learned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.columns import groups_of
from iris_widgets.data.labels import CONTROL, STIMULATED, UNLABELLED
from iris_widgets.data.names import made_unique
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError

DEFAULT_KEY = "batch"
MOST_SCREENS = 500
FEW_CELLS = 50
"""With fewer stimulated or control cells than this, a pathway is unreliable."""


def screen_of_cell(adata: AnnData, screen_key: str | None, strict: bool = True) -> pd.Categorical:
    """Group cells by `screen_key`, by default `batch`; without that column they are one screen.

    A column with too many values to be screens is refused if `strict`, and otherwise ignored.
    """
    if screen_key is not None or DEFAULT_KEY in adata.obs.columns:
        screens = groups_of(adata, screen_key or DEFAULT_KEY)
        if len(screens.categories) <= MOST_SCREENS:
            return _with_missing_named(screens) if screens.isna().any() else screens
        if strict:
            raise InputError(
                f"{screen_key or DEFAULT_KEY!r} has {len(screens.categories):,} values, and the limit is "
                f"{MOST_SCREENS} screens. Set screen_key= to the column that names the experiments."
            )
    names: pd.Index = pd.Index(["all cells"], dtype=object)
    return pd.Categorical.from_codes(np.zeros(adata.n_obs, np.int8), names)


def matched_groups(adata: AnnData, columns: Sequence[str], rows: Rows) -> pd.Categorical:
    """Group some cells by their values in all of the columns, named as in `b1 · H9`."""
    return crossed([_with_missing_named(groups_of(adata, column))[rows] for column in columns], len(rows))


def crossed(parts: Sequence[pd.Categorical], cells: int, between: str = " · ") -> pd.Categorical:
    """Group cells by the combinations that occur of several groupings, none with missing values."""
    codes = np.zeros(cells, np.intp)
    for part in parts:
        codes = pd.factorize(codes * len(part.categories) + part.codes, sort=True)[0]
    first = np.unique(codes, return_index=True)[1]
    names = [between.join(values) for values in zip(*(part[first] for part in parts), strict=True)] or ["all cells"]
    return pd.Categorical.from_codes(codes, pd.Index(made_unique(names), dtype=object))


def _with_missing_named(screens: pd.Categorical) -> pd.Categorical:
    names: list[Any] = list(dict.fromkeys([*screens.categories, "(missing)"]))
    return pd.Categorical.from_codes(
        np.where(screens.codes < 0, names.index("(missing)"), screens.codes), pd.Index(names)
    )


def tally(screens: pd.Categorical, labels: NDArray[np.int8]) -> pd.DataFrame:
    """Count the `stimulated`, `control` and `unlabelled` cells of each screen."""
    kinds = {"stimulated": STIMULATED, "control": CONTROL, "unlabelled": UNLABELLED}
    size = len(screens.categories)
    counts = {name: np.bincount(screens.codes[labels == kind], minlength=size) for name, kind in kinds.items()}
    return pd.DataFrame(counts, index=screens.categories)


def label_shortage(stimulated: int, control: int) -> str | None:
    """Say which class has too few cells, as in "only 20 stimulated cells"."""
    cells, kind = min((stimulated, "stimulated"), (control, "control"))
    if cells >= FEW_CELLS:
        return None
    return f"only {cells} {kind} cell{'s' if cells > 1 else ''}" if cells else f"no {kind} cells"
