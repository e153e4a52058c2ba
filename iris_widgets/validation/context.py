"""What every evaluation checks around its scores: where it is kept, its matched groups, and confounding."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_with_groups
from iris_widgets.data.columns import as_list
from iris_widgets.data.confounding import confounding
from iris_widgets.data.conventions import MOST_GROUPS
from iris_widgets.data.screens import DEFAULT_KEY, matched_groups
from iris_widgets.data.simulated import simulated_share
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress


def home_of(screens: AnnData, into: AnnData | None, name: str | None) -> tuple[AnnData, str]:
    """Return the AnnData that keeps the result, and the key of its record."""
    if name is not None:
        keys.check_name(name, "an evaluation")
    store.check_writable(home := screens if into is None else into)
    return home, keys.named(keys.EVALUATION_RECORD, name)


def interim_key(home: AnnData, key: str) -> str:
    """Return where work in progress is kept: apart, if a finished result is there, which a cancel must not cost."""
    record = store.read(home, key)
    return keys.named(keys.UNFINISHED_RECORD, key) if record and record.params["complete"] else key


def resumable(home: AnnData, key: str, digest: str) -> list[store.Record]:
    """Return the stored results, finished or not, that came from the same input."""
    records = (store.read(home, name) for name in (key, keys.named(keys.UNFINISHED_RECORD, key)))
    return [record for record in records if record and record.params.get("digest") == digest]


def origin(screens: AnnData, home: AnnData, name: str | None, columns: Iterable[str]) -> dict[str, object]:
    """Describe which cells were tested, for the record."""
    return {
        "name": name,
        "own": home is screens,
        "basis": basis_with_groups(screens, columns),
        "simulated": bool(simulated_share(screens)),
    }


def screen_column(screens: AnnData, screen_key: str | None) -> list[str]:
    """List the column that names the screens, if there is one."""
    return [screen_key or DEFAULT_KEY] if screen_key or DEFAULT_KEY in screens.obs.columns else []


def matching(
    screens: AnnData, groups: Iterable[str] | None, screen_key: str | None, rows: Rows
) -> tuple[list[str], pd.Categorical]:
    """Return the columns in which cells must match, by default the screen, and the groups of some cells."""
    columns = screen_column(screens, screen_key) if groups is None else list(dict.fromkeys(as_list(groups)))
    matched = matched_groups(screens, columns, rows)
    if len(matched.categories) > MOST_GROUPS:
        raise InputError(
            f"Matching by {listed(columns)} makes {len(matched.categories):,} groups, and the limit is {MOST_GROUPS}. "
            "Match by fewer columns, or by coarser ones."
        )
    return columns, matched


def confounded_labels(
    screens: AnnData,
    columns: list[str],
    screen_key: str | None,
    rows: Rows,
    labels: Mapping[str, NDArray[np.int8]],
    progress: Progress,
) -> pd.DataFrame:
    """Measure, and warn of, what the screen and the columns give away of some cells' labels."""
    suspects = {name: matched_groups(screens, [name], rows) for name in (*screen_column(screens, screen_key), *columns)}
    table = confounding(suspects, labels)
    for message in filter(None, table["warning"]):
        progress.warn(message)
    return table
