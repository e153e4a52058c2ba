"""Whether a pathway's label can be told from the batch that a cell is in."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from iris_widgets.data.screens import tally

CONFOUNDED = 0.5


def confounding(groupings: Mapping[str, pd.Categorical], labels: Mapping[str, NDArray[np.int8]]) -> pd.DataFrame:
    """Return the share of each `pathway`'s variance that each `column` has `explained`, with any `warning`.

    The share is 0 if all `groups` have the same mix of stimulated and control cells, and 1 if none is `mixed`.
    """
    rows = []
    for column, groups in groupings.items():
        for pathway, own in labels.items():
            on, off = tally(groups, own)[["stimulated", "control"]].to_numpy(float).T
            if not (on.any() and off.any()):
                continue
            within = (on * off / np.maximum(on + off, 1)).sum()
            explained = max(0.0, 1 - within * (on + off).sum() / (on.sum() * off.sum()))
            size, mixed = np.count_nonzero(on + off), np.count_nonzero(on * off)
            warning = (
                f"{pathway} is confounded with {column!r}, which explains {explained:.0%} of its label; {mixed} of "
                f"{size} groups have both stimulated and control cells. Their other differences can pass for a "
                "response, so go by results within groups that have both."
            )
            rows.append((pathway, column, explained, size, mixed, warning if explained > CONFOUNDED else ""))
    return pd.DataFrame(rows, columns=["pathway", "column", "explained", "groups", "mixed", "warning"])
